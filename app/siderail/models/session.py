"""One ONNX graph: token ids in, one array for each row out."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

if TYPE_CHECKING:
    from tokenizers import Encoding

Array = NDArray[np.floating[Any]]

_INPUTS = {"input_ids": "ids", "attention_mask": "attention_mask", "token_type_ids": "type_ids"}


class Session:
    def __init__(self, graph: Path, pad_id: int) -> None:
        import onnxruntime  # type: ignore[import-untyped]

        onnxruntime.disable_telemetry_events()
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = _threads()
        options.log_severity_level = 4  # its errors can quote token ids
        # Spinning between runs would take a core from the event loop.
        options.add_session_config_entry("session.intra_op.allow_spinning", "0")
        self._session = onnxruntime.InferenceSession(graph, options, providers=["CPUExecutionProvider"])
        self._types = {
            item.name: np.int32 if item.type == "tensor(int32)" else np.int64 for item in self._session.get_inputs()
        }
        if unknown := self._types.keys() - _INPUTS.keys():
            raise ValueError(f"it takes `{min(unknown)}`, which is no input of a text encoder")
        outputs = [item.name for item in self._session.get_outputs()]
        self._output = "sentence_embedding" if "sentence_embedding" in outputs else outputs[0]
        self._pad_id = pad_id

    def run(self, rows: Sequence["Encoding"]) -> list[Array]:
        """For each row a vector, or a vector for each of its tokens."""
        if len(rows) > 1 and "attention_mask" not in self._types:  # it would read the padding
            return [output for row in rows for output in self.run([row])]
        shape = len(rows), max(map(len, rows))
        feed = {}
        for name, type_ in self._types.items():
            feed[name] = np.full(shape, self._pad_id if name == "input_ids" else 0, type_)
            for line, row in zip(feed[name], rows, strict=True):
                line[: len(row)] = getattr(row, _INPUTS[name])
        [outputs] = self._session.run([self._output], feed)
        return [output[: len(row)] if output.ndim == 2 else output for row, output in zip(rows, outputs, strict=True)]


def _threads() -> int:
    """Half the cores, so that checks without a model keep their pace. Past four, small batches gain little."""
    if setting := os.environ.get("SIDERAIL_MODEL_THREADS"):
        if not setting.isdecimal() or int(setting) < 1:
            raise ValueError("SIDERAIL_MODEL_THREADS must be a whole number from 1")
        return int(setting)
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(max(cores // 2, 1), 4)
