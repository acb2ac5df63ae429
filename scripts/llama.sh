#!/usr/bin/env bash
# Gets the llama.cpp server and the tiny model that the real_llama tests talk to, if missing.
#
#   scripts/llama.sh
#
# Leaves llama/bin/llama-server and llama-model/tiny.gguf under target/tools, or $JEV_LENS_TOOLS.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/tools.sh

model=HuggingFaceTB/SmolLM2-135M-Instruct
revision=12fd25f77366fa6b3b4b768ec3050bf629380bac
quantization=Q8_0
converter=tests/rigs/smollm_to_gguf.py

from_registry conda llama 'llama.cpp=9222=cpu*'

folder=$tools/llama-model
wanted="$model $revision $quantization $(cksum <"$converter")"
[[ -f $folder/tiny.gguf && -f $folder/installed && $(<"$folder/installed") == "$wanted" ]] && exit

echo "Installing $model in $folder" >&2
rm -rf "$folder"
scratch=$folder/scratch
trap 'rm -rf "$scratch"' EXIT
from_registry conda llama-model/scratch/client huggingface_hub=1.32.0 python=3.12
# The model is public, so the client gets a home of its own and sends no token.
HF_HOME=$scratch/home HF_HUB_DISABLE_IMPLICIT_TOKEN=1 HF_HUB_DISABLE_TELEMETRY=1 \
  HF_HUB_DISABLE_UPDATE_CHECK=1 "$scratch/client/bin/hf" download --quiet \
  --revision "$revision" --local-dir "$scratch/source" \
  "$model" config.json model.safetensors tokenizer.json tokenizer_config.json >/dev/null
"$scratch/client/bin/python" "$converter" "$scratch/source" "$scratch/full.gguf"
"$tools/llama/bin/llama-quantize" "$scratch/full.gguf" "$scratch/tiny.gguf" "$quantization" \
  >"$scratch/log" 2>&1 || fail "llama-quantize failed: $(tail "$scratch/log")"
mv "$scratch/tiny.gguf" "$folder/tiny.gguf"
echo "$wanted" >"$folder/installed"
