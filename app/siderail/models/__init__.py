"""Local models on ONNX Runtime. Its libraries are imported only when a model is loaded or pulled."""
