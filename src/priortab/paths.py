"""Finding files: those that ship with priortab, and those that a config names."""

import re
import shutil
import sysconfig
from pathlib import Path

PACKAGE = Path(__file__).resolve().parent
# A wheel carries the workflow, config and resources inside the package; a clone has them at its root.
ROOT = PACKAGE / "project" if (PACKAGE / "project").is_dir() else PACKAGE.parents[1]
EXAMPLE = "resources/example/"
OUTDATED = "OUTDATED.txt"  # in a folder of results; its text says why they no longer match their experiment
# Pipelines leave these beside their counts. They are never opened, and their size says nothing of a job's.
READS = re.compile(r"\.(ba[mi]|csi|cra[mi]|sam|bigwig|bw|f(ast)?q)(\.gz)?$", re.IGNORECASE)


def locate(path: str) -> str:
    """Resolve a path from the config. It is relative to the working directory, unless it names an example file."""
    return str(ROOT / path) if path.startswith(EXAMPLE) else str(Path(path).expanduser())


def program() -> str:
    """Return what to type in the working directory to start priortab.

    A clone's own environment always goes by its path, because `make` has it on PATH and the user's shell may not.
    """
    script = Path(sysconfig.get_path("scripts"), "priortab")
    found = shutil.which("priortab")
    is_on_path = found is not None and Path(found).resolve() == script.resolve()
    if not script.is_file() or (is_on_path and not script.resolve().is_relative_to(ROOT)):
        return "priortab"
    is_below = script.parent.is_relative_to(Path.cwd()) and script.parent != Path.cwd()
    return str(script.relative_to(Path.cwd()) if is_below else script)


def files_at(path: str) -> list[str]:
    """List a file, or a folder's files, because editing one of them leaves the folder's own date as it was."""
    located = Path(locate(path))
    if not located.is_dir():
        return [str(located)]
    return sorted(str(file) for file in files_in(located) if not READS.search(file.name))


def files_in(folder: Path) -> list[Path]:
    """List all files at any depth, also in linked folders, without hidden ones."""
    found = []
    for path in sorted(folder.iterdir()):
        if not path.name.startswith((".", "__MACOSX")) and path.exists():
            found += files_in(path) if path.is_dir() else [path]
    return found
