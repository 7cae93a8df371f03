"""Which config files a command uses."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import yaml

from priortab.errors import InputError
from priortab.paths import ROOT

CONFIG = "config.yaml"


def packaged(argument: str) -> str:
    """Resolve a path such as config/full.yaml or profiles/slurm to priortab's own, unless there is one here."""
    is_ours = argument.startswith(("config/", "profiles/")) and (ROOT / argument).exists()
    return str(ROOT / argument) if is_ours and not Path(argument).exists() else argument


def config_files(overlays: Sequence[str], folder: str = ".") -> list[str]:
    """List the folder's config.yaml and then the `overlays`, or only those if they have their own `datasets`."""
    files = [packaged(file) for file in overlays]
    contents = [read_config(file) for file in files]
    local = [file for file in (Path(folder, CONFIG), Path(folder, "config.yml")) if file.exists()]
    if not local or any("datasets" in content for content in contents):
        return files
    read_config(local[0])
    return [str(local[0]), *files]


def read_config(path: str | Path) -> dict[str, Any]:
    try:
        content = yaml.safe_load(Path(path).read_bytes())
    except OSError as error:
        raise InputError(f"{path} cannot be read ({error.strerror}); correct the path") from None
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise InputError(
            f"{path}{place}: {error.problem}; indent with spaces, and quote text that holds any of : # [ ] {{ }}"
        ) from None
    except yaml.YAMLError:
        raise InputError(f"{path} is not UTF-8 text; save it again as UTF-8") from None
    if not isinstance(content, dict):
        raise InputError(f"{path} holds no `key: value` settings; `priortab init` writes a config")
    return content


def described(files: Sequence[str]) -> str:
    return f"Config: {', '.join(files)}" if files else f"No {CONFIG} here, so using the embedded example."
