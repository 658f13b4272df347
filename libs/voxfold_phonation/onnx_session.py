"""The one way that a network is loaded into ONNX Runtime."""

import os
from typing import Any


def onnx_session(onnx: bytes) -> Any:
    """It runs on the calling thread and releases the GIL."""
    # ONNX Runtime reads this as it is imported. Without it, it writes a device id and sends telemetry.
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    # A memory plan is kept for each shape of input, and inputs come in many shapes.
    options.enable_mem_pattern = False
    return onnxruntime.InferenceSession(onnx, options, providers=["CPUExecutionProvider"])
