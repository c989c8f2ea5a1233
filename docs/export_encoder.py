"""Export a BERT-like model as a folder for --encoder: python export_encoder.py NAME FOLDER. See encoder.md."""

import os
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

# The libraries report to their makers unless these are set when they load.
os.environ.setdefault("ORT_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")

import onnx
import onnxruntime
import torch
from onnxruntime.quantization import quantize_dynamic
from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer
from transformers import AutoModel, AutoTokenizer

SAMPLE = "We sat on the bank of the river all day, and the next morning the bank refused to lend us any money."
# A little under what the published 8-bit copy of all-MiniLM-L6-v2 keeps.
CLOSE_ENOUGH = 0.97


class HiddenStates(torch.nn.Module):
    def __init__(self, name):
        super().__init__()
        self.model = AutoModel.from_pretrained(name, attn_implementation="eager")

    def forward(self, input_ids):
        return self.model(input_ids=input_ids).last_hidden_state


def closeness(file, model, pieces):
    """The mean cosine between the file's hidden states and the original's."""
    (states,) = onnxruntime.InferenceSession(file).run(None, {"input_ids": pieces.numpy()})
    return torch.cosine_similarity(torch.from_numpy(states), model(pieces), dim=-1).mean().item()


def export(name, folder):
    if folder.exists() and any(folder.iterdir()):
        sys.exit(f"{folder} is not empty. Give a new folder.")
    tokenizer, model = AutoTokenizer.from_pretrained(name), HiddenStates(name).eval()
    pieces = tokenizer(SAMPLE, return_tensors="pt").input_ids
    with TemporaryDirectory() as scratch:
        full, file = f"{scratch}/full.onnx", Path(scratch, "model.onnx")
        torch.onnx.export(
            model,
            (pieces[:, :5],),
            full,
            input_names=["input_ids"],
            output_names=["last_hidden_state"],
            dynamic_axes={"input_ids": {1: "pieces"}},
            dynamo=False,
        )
        quantize_dynamic(full, file, per_channel=True, reduce_range=True)
        cosine = closeness(file, model, pieces)
        if cosine < CLOSE_ENOUGH:
            print(f"One scale for each layer's input keeps a cosine of only {cosine:.3f}; scaling in blocks instead.")
            blocks = MatMulNBitsQuantizer(onnx.load(full), bits=8, block_size=128, is_symmetric=True, accuracy_level=4)
            blocks.process()
            onnx.save(blocks.model.model, file)
            cosine = closeness(file, model, pieces)
        if cosine < CLOSE_ENOUGH:
            sys.exit(f"In 8 bits {name} keeps a cosine of only {cosine:.3f}. Choose another model.")
        tokenizer.save_pretrained(folder)
        (folder / file.name).write_bytes(file.read_bytes())
    print(f"Wrote {folder}. Its hidden states have a cosine of {cosine:.3f} with the original's.")


if __name__ == "__main__":
    export(sys.argv[1], Path(sys.argv[2]))
