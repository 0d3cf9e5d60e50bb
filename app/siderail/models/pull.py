"""Makes a model ready to serve. The only module that uses the network."""

import shutil
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory

from siderail.models.files import POOLING, folder_of, layout, layout_of, require

Say = Callable[[str], None]


def pull(name: str, say: Say) -> Path:
    """Fetch and convert a model by its resolved name, unless it is ready. Raises ValueError with what to do."""
    require("models", "pulling a model")
    folder = folder_of(name)
    if layout_of(folder):
        return folder
    try:
        if Path(name).is_absolute():
            _convert_in_place(folder, say)
        else:
            _fetch(name, folder, say)
    except OSError as error:
        raise ValueError(f"cannot write to {folder} ({error.strerror}); make it writable and try again") from None
    return folder


def _fetch(name: str, folder: Path, say: Say) -> None:
    folder.parent.mkdir(parents=True, exist_ok=True)
    # Built aside and then moved, so that a pull which is stopped leaves no half of a model.
    with TemporaryDirectory(prefix=".pull-", dir=folder.parent) as scratch:
        ready = downloaded = Path(scratch, "downloaded")
        _download(name, downloaded, say)
        if not layout_of(downloaded):
            ready = Path(scratch, "converted")
            _convert(downloaded, ready, say)
            if (downloaded / POOLING).is_file():
                shutil.copytree((downloaded / POOLING).parent, (ready / POOLING).parent)
        shutil.rmtree(ready / ".cache", ignore_errors=True)
        if folder.exists():  # it has lost a file, and goes with the scratch folder
            folder.rename(Path(scratch, "incomplete"))
        ready.rename(folder)


def _download(name: str, folder: Path, say: Say) -> None:
    from huggingface_hub import HfApi, snapshot_download

    repository, _, revision = name.partition("@")
    try:
        info = HfApi().model_info(repository, revision=revision or None)
    except Exception as error:
        raise _hub_problem(error) from None
    names = {file.rfilename for file in info.siblings or ()}
    if files := layout(names.__contains__):
        wanted = [*files, f"{files.graph}?data", POOLING]
    else:
        require("convert", "this model has no ONNX file, so it")
        weights = "model*.safetensors" if any(name.endswith(".safetensors") for name in names) else "pytorch_model*.bin"
        wanted = [weights, "*.json", "*.txt", "*.model"]
    say(f"downloading revision {info.sha}")
    try:
        snapshot_download(repository, revision=info.sha, allow_patterns=wanted, local_dir=folder)
    except Exception as error:
        raise _hub_problem(error) from None


def _hub_problem(error: Exception) -> ValueError:
    status = getattr(getattr(error, "response", None), "status_code", None)
    if status in (401, 403, 404):
        return ValueError(f"the hub answered {status}; check the name, and set HF_TOKEN if the model is not public")
    return ValueError(f"the download failed ({type(error).__name__}); check the network and the disk, and try again")


def _convert_in_place(folder: Path, say: Say) -> None:
    """The new files go into `onnx/`, and the user's own stay as they are."""
    if not (folder / "config.json").is_file():
        raise ValueError("the folder has no config.json; name the one that the model was saved to")
    require("convert", "this folder lacks model.onnx or tokenizer.json, so it")
    with TemporaryDirectory(prefix=".pull-", dir=folder) as scratch:
        _convert(folder, Path(scratch), say)
        (folder / "onnx").mkdir(exist_ok=True)
        for file in Path(scratch).iterdir():
            if not (target := folder / "onnx" / file.name).exists():
                file.rename(target)


def _convert(source: Path, target: Path, say: Say) -> None:
    from siderail.models.convert import convert

    target.mkdir(exist_ok=True)
    try:
        convert(source, target, say)
    except Exception as error:  # the libraries raise many kinds
        cause = str(error).strip().partition("\n")[0]
        raise ValueError(f"it cannot be converted ({cause}); choose a model that has an ONNX file") from None
