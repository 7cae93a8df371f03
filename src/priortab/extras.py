"""Libraries that only `priortab[paper]` installs."""

from importlib.util import find_spec

from priortab.errors import InputError

# By module, the package that holds it.
PAPER = {
    "pykeen": "pykeen",
    "pytorch_tabular": "pytorch-tabular",
    "skops": "skops",
    "sksurv": "scikit-survival",
    "torch_frame": "pytorch-frame",
    "torch_geometric": "torch-geometric",
}


def require_installed(user: str, *modules: str) -> None:
    """Refuse if any of the modules that `user`, such as a model, needs is missing. None is imported."""
    if missing := [PAPER[module] for module in modules if not find_spec(module)]:
        raise InputError(
            f"{user} needs {' and '.join(missing)}, which the basic install leaves out; "
            'run: pip install "priortab[paper]"'
        )
