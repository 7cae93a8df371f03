"""An experiment as a notebook shows it: the figure that answers it, beside its answers."""

from priortab.report.blocks import Answer
from priortab.report.page import lead_figure, template_environment
from priortab.report.results import Experiment


def notebook_html(experiment: Experiment, headline: str, answers: list[Answer]) -> str:
    """Return HTML with no script and no style sheet, as notebooks remove those."""
    template = template_environment().get_template("notebook.html")
    return template.render(headline=headline, figure=lead_figure(experiment), answers=answers)
