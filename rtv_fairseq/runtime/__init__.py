"""Running a network: in torch or ONNX Runtime, on one thread or several."""
