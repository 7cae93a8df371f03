"""What the report rule reruns on."""

import hashlib

from priortab.pipeline.code import fingerprint
from priortab.report.protocol import PAPER_FIGURES, TEMPLATES


def report_code() -> str:
    """The fingerprint of the report's modules, templates, styles and published figures."""
    digest = hashlib.sha256(fingerprint("report").encode())
    for path in [*sorted(TEMPLATES.glob("*.*")), PAPER_FIGURES]:
        digest.update(path.read_bytes())
    return digest.hexdigest()[:16]
