"""GRPO steps in TRL, and the rewards that they saw. `tests/bench/grpo` installs what this needs, and runs it.

    tests/bench/grpo                # installs pinned versions in a venv of its own
    tests/bench/grpo --warm-up 64   # first, one supervised pass over 64 other rows

Each takes 12 GRPO steps in TRL 1.20 on SmolLM2-135M-Instruct, with two exported rows a step and four completions of up
to 64 tokens a row. Allow a quarter of an hour of CPU. It shows whether the rewards give a gradient, and measures no
gain in accuracy or in resistance to noise. So small a model's right answers may be guesses.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import torch
from datasets import load_dataset
from transformers import AutoModelForCausalLM, AutoTokenizer, set_seed
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

from sentinel.training import outcome_reward, rationale_reward
from sentinel.training.noisyinstruct import FORMS

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
GROUP, PROMPTS_A_STEP, MAX_TOKENS = 4, 2, 64
ON_CPU = {
    "use_cpu": True,
    "bf16": False,
    "gradient_checkpointing": False,
    "save_strategy": "no",
    "report_to": "none",
    "disable_tqdm": True,
}


def exported(folder, count, seed):
    out = f"{folder}/{seed}.jsonl"
    command = Path(sys.executable).with_name("sentinel"), "dataset", "noisyinstruct"
    subprocess.run([*command, "--count", str(count), "--seed", str(seed), "--out", out], check=True)
    return load_dataset("json", data_files=out, split="train", cache_dir=folder)


def demonstration(row):
    quotes = "".join(f"<reference>{passage}</reference>\n" for passage in row["references"])
    return {"completion": [{"role": "assistant", "content": f"{quotes}Answer: {row['answer']}"}]}


def warm_up(model, tokenizer, rows, folder):
    """One supervised pass, so that the model sometimes writes a quotation for GRPO to reward."""
    shown = rows.map(demonstration).select_columns(["prompt", "completion"])
    config = SFTConfig(
        folder, num_train_epochs=1, per_device_train_batch_size=1, learning_rate=1e-4, logging_steps=16, **ON_CPU
    )
    SFTTrainer(model, config, train_dataset=shown, processing_class=tokenizer).train()


def train(model, tokenizer, rows, folder, steps, seed):
    """Every completion with its rewards, and TRL's own log of each step."""
    seen = []

    def record(completions, form, answer, references, trainer_state, **_):
        outcomes = outcome_reward(completions=completions, answer=answer)
        rationales = rationale_reward(completions=completions, references=references)
        names = "form", "answer", "references", "completion", "outcome", "rationale"
        for values in zip(form, answer, references, completions, outcomes, rationales, strict=True):
            seen.append({"step": trainer_state.global_step + 1, **dict(zip(names, values, strict=True))})
        return [0.0] * len(completions)

    config = GRPOConfig(
        folder,
        max_steps=steps,
        num_generations=GROUP,
        per_device_train_batch_size=GROUP,
        gradient_accumulation_steps=PROMPTS_A_STEP,
        max_completion_length=MAX_TOKENS,
        learning_rate=1e-5,
        shuffle_dataset=False,
        logging_steps=1,
        seed=seed,
        **ON_CPU,
    )
    rewards = [outcome_reward, rationale_reward, record]
    trainer = GRPOTrainer(model, rewards, config, train_dataset=rows, processing_class=tokenizer)
    trainer.train()
    return seen, [entry for entry in trainer.state.log_history if "grad_norm" in entry]


def earned(completions, reward):
    scores = [each[reward] for each in completions if each[reward] is not None]
    return f"{sum(scores):.0f} of {len(scores)}" if scores else "none due"


def report(seen, log):
    print("\nAs TRL logged them:\n\n| Step | Mean outcome | Mean rationale | Gradient norm |\n|---|---|---|---|")
    for entry in log:
        keys = "rewards/outcome_reward/mean", "rewards/rationale_reward/mean", "grad_norm"
        print(f"| {entry['step']} |", *(f"{float(entry[key]):.3f} |" for key in keys))
    print("\n| Form | Outcome rewards | Rationale rewards |\n|---|---|---|")
    for form in FORMS:
        completions = [each for each in seen if each["form"] == form]
        print(f"| {form} | {earned(completions, 'outcome')} | {earned(completions, 'rationale')} |")
    print(f"| All | {earned(seen, 'outcome')} | {earned(seen, 'rationale')} |")
    print(f"\nSteps with a gradient: {sum(entry['grad_norm'] > 0 for entry in log)} of {len(log)}")


def main():
    parser = argparse.ArgumentParser(prog="tests/bench/grpo", description="Run GRPO steps on SmolLM2-135M.")
    parser.add_argument("--steps", type=int, default=12)
    parser.add_argument("--warm-up", type=int, default=0, metavar="ROWS", help="first learn the format from other rows")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--threads", type=int, default=1)
    parser.add_argument("--completions", type=Path, metavar="FILE", help="write each, with its rewards, as JSON Lines")
    options, began = parser.parse_args(), time.process_time()
    torch.set_num_threads(options.threads)
    set_seed(options.seed)
    model, tokenizer = (
        AutoModelForCausalLM.from_pretrained(MODEL, dtype="float32"),
        AutoTokenizer.from_pretrained(MODEL),
    )
    with tempfile.TemporaryDirectory() as folder:
        if options.warm_up:
            warm_up(model, tokenizer, exported(folder, options.warm_up, options.seed + 1), folder)
        rows = exported(folder, options.steps * PROMPTS_A_STEP, options.seed)
        seen, log = train(model, tokenizer, rows, folder, options.steps, options.seed)
    report(seen, log)
    print(f"CPU time: {time.process_time() - began:.0f} s")
    if options.completions:
        options.completions.write_text("".join(json.dumps(each) + "\n" for each in seen))


if __name__ == "__main__":
    main()
