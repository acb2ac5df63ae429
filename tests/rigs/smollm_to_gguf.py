"""Converts a SmolLM2 checkpoint to a BF16 GGUF file, for scripts/llama.sh.

llama.cpp's own converter needs PyTorch. For this one model, moving bytes is enough.
"""

import argparse
import json
import struct
from pathlib import Path
from typing import Any, NamedTuple

Value = bool | int | float | str | list[int] | list[str]

GGUF_VERSION = 3
ALIGNMENT = 32
TENSOR_F32, TENSOR_BF16 = 0, 30
UINT32, INT32, FLOAT32, BOOL, STRING, ARRAY = 4, 5, 6, 7, 8, 9
NORMAL_TOKEN, CONTROL_TOKEN = 1, 3

# Parts of a tensor's name in the checkpoint, and what llama.cpp calls them.
NAMES = {
    "model.embed_tokens": "token_embd",
    "model.norm": "output_norm",
    "model.layers": "blk",
    "input_layernorm": "attn_norm",
    "self_attn.q_proj": "attn_q",
    "self_attn.k_proj": "attn_k",
    "self_attn.v_proj": "attn_v",
    "self_attn.o_proj": "attn_output",
    "post_attention_layernorm": "ffn_norm",
    "mlp.gate_proj": "ffn_gate",
    "mlp.up_proj": "ffn_up",
    "mlp.down_proj": "ffn_down",
}


class Tensor(NamedTuple):
    name: str
    shape: list[int]
    kind: int
    data: bytes


def read_metadata(source: Path, config: dict[str, Any], head_size: int) -> dict[str, Value]:
    tokenizer = json.loads((source / "tokenizer.json").read_bytes())
    template = json.loads((source / "tokenizer_config.json").read_bytes())["chat_template"]
    ids = tokenizer["model"]["vocab"]
    tokens = sorted(ids, key=ids.get)
    special = {token["content"] for token in tokenizer["added_tokens"] if token["special"]}
    kinds = [CONTROL_TOKEN if token in special else NORMAL_TOKEN for token in tokens]
    return {
        "general.architecture": "llama",
        "llama.block_count": config["num_hidden_layers"],
        "llama.context_length": config["max_position_embeddings"],
        "llama.embedding_length": config["hidden_size"],
        "llama.feed_forward_length": config["intermediate_size"],
        "llama.attention.head_count": config["num_attention_heads"],
        "llama.attention.head_count_kv": config["num_key_value_heads"],
        "llama.attention.layer_norm_rms_epsilon": config["rms_norm_eps"],
        "llama.rope.dimension_count": head_size,
        "llama.rope.freq_base": float(config["rope_theta"]),
        "tokenizer.ggml.model": "gpt2",
        "tokenizer.ggml.pre": "smollm",
        "tokenizer.ggml.tokens": tokens,
        "tokenizer.ggml.token_type": kinds,
        "tokenizer.ggml.merges": tokenizer["model"]["merges"],
        "tokenizer.ggml.bos_token_id": config["bos_token_id"],
        "tokenizer.ggml.eos_token_id": config["eos_token_id"],
        "tokenizer.ggml.add_bos_token": False,
        "tokenizer.chat_template": template,
    }


def interleave(data: bytes, rows: int, head_size: int) -> bytes:
    """The checkpoint rotates row i of a head with row i + half; llama.cpp rotates neighbours."""
    width, half = len(data) // rows, head_size // 2
    return b"".join(
        data[row * width : (row + 1) * width]
        for head in range(0, rows, head_size)
        for first in range(head, head + half)
        for row in (first, first + half)
    )


def widen(data: bytes) -> bytes:
    """BF16 to F32, of which it is the upper half."""
    return b"".join(b"\0\0" + data[at : at + 2] for at in range(0, len(data), 2))


def read_tensors(path: Path, head_size: int) -> list[Tensor]:
    tensors = []
    with path.open("rb") as file:
        (length,) = struct.unpack("<Q", file.read(8))
        header = json.loads(file.read(length))
        header.pop("__metadata__", None)
        for name, entry in header.items():
            shape, (start, end) = entry["shape"], entry["data_offsets"]
            file.seek(8 + length + start)
            kind, data = TENSOR_BF16, file.read(end - start)
            if entry["dtype"] != "BF16" or len(data) != end - start:
                raise SystemExit(f"{path}: {name} is cut short or is not BF16")
            for old, new in NAMES.items():
                name = name.replace(old, new)
            if name.endswith(("attn_q.weight", "attn_k.weight")):
                data = interleave(data, shape[0], head_size)
            if len(shape) == 1:  # llama.cpp takes the norms only as F32.
                kind, data = TENSOR_F32, widen(data)
            tensors.append(Tensor(name, shape, kind, data))
    return tensors


def string(text: str) -> bytes:
    data = text.encode()
    return struct.pack("<Q", len(data)) + data


def typed(value: Value) -> bytes:
    if isinstance(value, bool):
        return struct.pack("<I?", BOOL, value)
    if isinstance(value, int):
        return struct.pack("<II", UINT32, value)
    if isinstance(value, float):
        return struct.pack("<If", FLOAT32, value)
    if isinstance(value, str):
        return struct.pack("<I", STRING) + string(value)
    kind = STRING if isinstance(value[0], str) else INT32
    items = (string(item) if isinstance(item, str) else struct.pack("<i", item) for item in value)
    return struct.pack("<IIQ", ARRAY, kind, len(value)) + b"".join(items)


def padded(data: bytes) -> bytes:
    return data + bytes(-len(data) % ALIGNMENT)


def write_gguf(path: Path, metadata: dict[str, Value], tensors: list[Tensor]) -> None:
    header = [b"GGUF", struct.pack("<IQQ", GGUF_VERSION, len(tensors), len(metadata))]
    header += [string(key) + typed(value) for key, value in metadata.items()]
    blocks = [padded(tensor.data) for tensor in tensors]
    offset = 0
    for (name, shape, kind, _), block in zip(tensors, blocks, strict=True):
        layout = struct.pack(f"<I{len(shape)}QIQ", len(shape), *reversed(shape), kind, offset)
        header.append(string(name) + layout)
        offset += len(block)
    with path.open("wb") as file:
        file.writelines([padded(b"".join(header)), *blocks])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="the checkpoint's folder")
    parser.add_argument("output", type=Path)
    args = parser.parse_args()
    config = json.loads((args.source / "config.json").read_bytes())
    head_size = config["hidden_size"] // config["num_attention_heads"]
    metadata = read_metadata(args.source, config, head_size)
    write_gguf(args.output, metadata, read_tensors(args.source / "model.safetensors", head_size))


if __name__ == "__main__":
    main()
