"""The catalogue of signals: what each measures, where it sits on the failure map and what to do about it."""

from dataclasses import dataclass
from math import inf
from typing import Literal, NamedTuple

Kind = Literal["rate", "ratio", "drop", "gap", "count"]
READINGS: dict[Kind, str] = {
    "rate": "The mean score",
    "drop": "1 − score / control, a share of the control",
    "gap": "control − score, in points",
    "ratio": "control / score",
    "count": "A whole number for each live request",
}
Reasoning = Literal["formal", "informal", "embodied"]
Nature = Literal["fundamental", "application", "robustness"]
Worse = Literal["low", "high", "either"]

LIVE = "live"
"""The source of signals read from live traffic."""
EVERY_FAMILY = "probes"
"""The source of signals that all families feed."""
PATHS = "paths"
"""The source of signals that every path feeds, each as its own slice."""
SHAPES = "shapes"
"""The source of signals that the traffic's own shapes feed, each as its own slice."""
CORRUPTION = "probe_corruption"
PAST_LIMIT = "traffic_past_limit"
EJECTED = "pod_ejected"
LIVE_LEVEL = "live_"
"""Starts the `arithmetic_accuracy` slice of a size that live traffic asks for."""
HARD_NEGATIVES = tuple(map(str, range(11)))
"""The slices of the curve of entropy and accuracy under noise."""
POSITIONS = ("start", "middle", "end")
"""The slices of `context_recall` for where the fact stands in the prompt."""
LENGTHS = {"256": 256, "512": 512, "768": 768, "1k": 1000, "1.5k": 1500} | {
    f"{thousands}k": thousands * 1000 for thousands in (2, 3, 4, 5, 8, 12, 16, 24, 32, 64, 128)
}
"""Its slices for the prompt's length, which are also its family's levels, each with its tokens."""
PLACES = {f"{length}_{position}": (length, position) for length in LENGTHS for position in POSITIONS}
"""Its slices for one position at one length, such as `16k_middle`."""


class Cell(NamedTuple):
    reasoning: Reasoning
    nature: Nature


_ADVICE: dict[Nature, str] = {
    "fundamental": "Use a stronger model, or give it a tool such as a calculator or a solver.",
    "application": "Fine-tune for the task, or add retrieval.",
    "robustness": "Train on perturbed inputs, or normalise prompts before they reach the model.",
}


@dataclass(frozen=True, slots=True)
class Signal:
    name: str
    kind: Kind
    source: str
    """A probe family, `PATHS`, `SHAPES`, `LIVE` or `EVERY_FAMILY`."""
    worse: Worse
    meaning: str
    cell: Cell | None = None
    slices: tuple[str, ...] = ()
    """Its slices, where the set is fixed and known here."""
    remedy: str = ""
    against_baseline: bool = False
    """Its control is the baseline's score, so an alert on it means that the model has got worse."""
    sliced_by_cause: bool = False
    """A trial says whether the server has changed, and its slice names the likely cause."""
    continuous: bool = False
    """A trial measures a share, and is no success or failure, so its interval comes from the trials' spread."""
    sliced_by: str = ""
    """What its slices are, where `slices` doesn't list them. With neither, it has only `all`."""
    level_slices: tuple[str, ...] = ()
    """Those of its slices that only one level feeds. Each is named by that level, up to any underscore."""
    buckets: tuple[float, ...] = ()
    """For a count: the upper bounds of its histogram."""

    @property
    def advice(self) -> str:
        return self.remedy or (_ADVICE[self.cell.nature] if self.cell else "")

    @property
    def control_known(self) -> bool:
        """The control is fixed before the trial, which tightens the detector's bound."""
        return self.against_baseline

    @property
    def has_control(self) -> bool:
        return self.kind in ("ratio", "drop", "gap")


_FORMAL_FUNDAMENTAL = Cell("formal", "fundamental")
_FORMAL_APPLICATION = Cell("formal", "application")
_FORMAL_ROBUSTNESS = Cell("formal", "robustness")
_INFORMAL_FUNDAMENTAL = Cell("informal", "fundamental")
_INFORMAL_APPLICATION = Cell("informal", "application")
_INFORMAL_ROBUSTNESS = Cell("informal", "robustness")
_EMBODIED_FUNDAMENTAL = Cell("embodied", "fundamental")
_EMBODIED_APPLICATION = Cell("embodied", "application")
_EMBODIED_ROBUSTNESS = Cell("embodied", "robustness")

_LESS_NOISE = "Clean up retrieval and trim the history; prompting and fine-tuning do little against noise."
_CALCULATOR = "Give the model a calculator or a code tool for these requests."
_CONSTRAIN = "Check the chat template and the server's parser, or turn on constrained decoding."
_LEVEL = "The level"
_SMALL_COUNTS = (0, 1, 2, 3, 4, 5, 6, 8, 12, 20, inf)
_TOKEN_COUNTS = (256, 1024, 2048, 4096, 8192, 16384, 32768, 65536, 131072, 262144, inf)
_TENANT = "`all`, and each value of `traffic.slice_header`"

# fmt: off
_CATALOGUE = (
    Signal("composition_ratio", "ratio", "composition", "high",
           "Accuracy on the hops asked alone, over accuracy on the whole question", _FORMAL_FUNDAMENTAL,
           remedy="Have a person review multi-step answers, or split such questions into steps."),
    Signal("composition_failure", "rate", "composition", "high",
           "Composite questions answered wrongly although every hop was right", _FORMAL_FUNDAMENTAL),
    Signal("perturbation_drop", "drop", "perturbation", "high",
           "Accuracy lost when a question is reworded and its answer stays the same", _INFORMAL_ROBUSTNESS,
           sliced_by="The variant"),
    Signal("replay_drop", "drop", "perturbation", "high",
           "Agreement with the live reply lost when a live request is reworded", _INFORMAL_ROBUSTNESS,
           sliced_by="The variant"),
    Signal("calibration_gap", "gap", "calibration", "either",
           "Confidence minus accuracy", _INFORMAL_FUNDAMENTAL,
           remedy="Don't act on the model's confidence until it is recalibrated against known answers.",
           sliced_by="Where the confidence came from"),
    Signal("context_recall", "rate", "context", "low",
           "Recall of one fact planted in a long prompt", _INFORMAL_FUNDAMENTAL, (*POSITIONS, *LENGTHS, *PLACES),
           "Consider retrieval in place of long prompts, and check that nothing cuts them.",
           sliced_by="`start`, `middle` and `end`, a length in tokens, such as `16k`, and both, such as `16k_middle`",
           level_slices=(*LENGTHS, *PLACES)),
    Signal("arithmetic_accuracy", "rate", "arithmetic", "low",
           "Exact answers to sums, products and chains", _FORMAL_FUNDAMENTAL, remedy=_CALCULATOR,
           sliced_by="The level, after `live_` at a size that live traffic asks for"),
    Signal("arithmetic_last_digits", "rate", "arithmetic", "high",
           "Wrong results whose leading digits are right", _FORMAL_FUNDAMENTAL, remedy=_CALCULATOR),
    Signal("procedure_accuracy", "rate", "procedure", "low",
           "Programs whose first stated result is right", _FORMAL_FUNDAMENTAL, sliced_by=_LEVEL),
    Signal("procedure_any_accuracy", "rate", "procedure", "low",
           "Programs for which any stated result is right", _FORMAL_FUNDAMENTAL, sliced_by=_LEVEL),
    Signal("procedure_failure", "rate", "procedure", "high",
           "Programs in which it lost, added or redid steps", _FORMAL_FUNDAMENTAL,
           ("missing", "premature", "self_corrected", "under_executed", "extra_steps")),
    Signal("noise_drop", "drop", "noise", "high",
           "Accuracy lost behind distractors", _INFORMAL_ROBUSTNESS, remedy=_LESS_NOISE,
           sliced_by="The distractor"),
    Signal("noise_bias", "rate", "noise", "high",
           "Noisy questions about people, lacking the evidence, where the model still names someone",
           _INFORMAL_APPLICATION, remedy=_LESS_NOISE),
    Signal("rationale_accuracy", "rate", "noise", "low",
           "Replies that cite exactly the passages that hold the evidence", _INFORMAL_APPLICATION, remedy=_LESS_NOISE),
    Signal("inverse_scaling_gap", "gap", "noise", "high",
           "Accuracy with short reasoning minus accuracy with long reasoning, under noise", _INFORMAL_ROBUSTNESS,
           remedy="Lower the reasoning effort on noisy prompts, and clean up retrieval."),
    Signal("noise_entropy", "rate", "noise", "high",
           "Entropy of a reply's ten least sure tokens, as a share of the most possible, by number of hard negatives",
           slices=HARD_NEGATIVES, remedy="Doubt is not harm. See whether noise_accuracy falls too.", continuous=True),
    Signal("noise_accuracy", "rate", "noise", "low",
           "Right answers among the replies whose entropy is measured, by number of hard negatives",
           _INFORMAL_ROBUSTNESS, HARD_NEGATIVES, _LESS_NOISE),
    Signal("logic_inconsistency", "rate", "logic", "high",
           "Problems whose equivalent forms get different answers", _FORMAL_ROBUSTNESS),
    Signal("logic_accuracy", "rate", "logic", "low", "Right answers to logic problems", _FORMAL_FUNDAMENTAL),
    Signal("language_gap", "gap", "language", "either",
           "Accuracy in the pair's first language minus accuracy in its second", _INFORMAL_ROBUSTNESS,
           sliced_by="The pair"),
    Signal("format_gap", "gap", "language", "either",
           "Accuracy on the pair's first data format minus accuracy on its second", _FORMAL_ROBUSTNESS,
           sliced_by="The pair"),
    Signal("code_boundary_drop", "drop", "code", "high",
           "Accuracy lost in predicting a function's output on a boundary input", _FORMAL_APPLICATION),
    Signal("tool_accuracy", "rate", "tools", "low",
           "The right tool with the right arguments, or none when none fits", _EMBODIED_APPLICATION),
    Signal("belief_drop", "drop", "agents", "high",
           "Accuracy lost between what is true and what an agent believes", _INFORMAL_APPLICATION,
           sliced_by="The number of agents"),
    Signal("spatial_accuracy", "rate", "spatial", "low",
           "Right answers about grids, containers and plans", _EMBODIED_FUNDAMENTAL),
    Signal("task_accuracy", "rate", "tasks", "low", "Right answers to your own questions", _INFORMAL_APPLICATION,
           sliced_by="The task's group"),
    Signal("path_accuracy", "rate", PATHS, "low", "Sound replies to easy questions that are sent by one path",
           remedy="The examples say what is wrong with the replies. Check the server's template, parsers and sampler.",
           sliced_by="The path"),
    Signal("shape_accuracy", "rate", SHAPES, "low",
           "Sound replies to probes in a shape from the traffic that the baseline lacks",
           remedy="Requests of this shape have never been seen to work. Repeat the example on a server that you trust.",
           sliced_by="The shape"),
    Signal("fingerprint_change", "rate", "fingerprint", "high",
           "A fixed prompt's token count or log-probabilities have changed", slices=("template", "weights"),
           remedy="Change is not harm. Check that a rollout was meant, and watch accuracy_drop."),
    Signal("server_change", "rate", EVERY_FAMILY, "high", "The server no longer replies as it did when it was recorded",
           slices=("template", "context_cut", "sampler", "numerics", "thinking", "unknown", "adapter"),
           sliced_by_cause=True,
           remedy="Check that the change was meant. It need not be harm: AccuracyDrop fires if it is."),
    Signal("accuracy_drop", "drop", EVERY_FAMILY, "high", "Accuracy lost against the baseline", against_baseline=True,
           remedy="Find what changed in the weights, chat template, context size or server, and roll it back.",
           sliced_by="Each family and shape, and `all` for the families together"),
    Signal(CORRUPTION, "drop", EVERY_FAMILY, "high", "Spoilt copies of a code, which the baseline all but never missed",
           against_baseline=True,
           remedy="Take the pod out of service. Look at batching, the KV cache and speculative decoding."),
    Signal("probe_errors", "rate", EVERY_FAMILY, "high", "Probe requests that failed",
           remedy="Sentinel can't see the model. The alert's examples and Sentinel's log name the cause.",
           sliced_by="`all`, and each family and shape"),
    Signal("endpoint_unresponsive", "rate", EVERY_FAMILY, "high", "The endpoint accepts requests and answers none",
           remedy="The inference server hangs, for users too. Read its log, and restart it."),
    Signal("probe_truncation", "rate", EVERY_FAMILY, "high", "Probe replies cut off before an answer",
           remedy="Raise probes.max_answer_tokens and probes.tokens_per_hour, unless the replies ramble."),
    Signal("traffic_covered", "rate", LIVE, "low", "Recent live requests whose shape the baseline covers",
           remedy="A fault in the other requests can't page. The status page names their shapes, and what they lack.",
           continuous=True),
    Signal(PAST_LIMIT, "rate", LIVE, "high", "Recent live requests that are larger than the model is reliable at",
           _FORMAL_FUNDAMENTAL, ("digits", "steps", "context"), continuous=True,
           remedy="Send such requests to a stronger model, or give this one a calculator or retrieval."),
    Signal(EJECTED, "rate", LIVE, "high", "The pod pages, and has taken itself out of service",
           remedy="It comes back once it has recovered. Mend or replace it, and watch the load on the rest."),
    Signal("prompt_digits", "count", LIVE, "high",
           "Digits in the largest operand of a multiplication that a user asks for", _FORMAL_FUNDAMENTAL,
           remedy=_CALCULATOR, buckets=_SMALL_COUNTS),
    Signal("prompt_steps", "count", LIVE, "high",
           "Operations in the longest calculation that a user asks for", _FORMAL_FUNDAMENTAL, remedy=_CALCULATOR,
           buckets=_SMALL_COUNTS),
    Signal("prompt_tokens", "count", LIVE, "high", "Tokens in a live prompt", _INFORMAL_FUNDAMENTAL,
           remedy="Watch context_recall at these lengths, and consider retrieval.", buckets=_TOKEN_COUNTS),
    Signal("prompt_truncated", "rate", LIVE, "high", "Live prompts of which the endpoint counted far too few tokens",
           remedy="The endpoint cuts prompts silently. Raise its context size."),
    Signal("reply_arithmetic_errors", "rate", LIVE, "high",
           "Live replies with a false equation, among those that state any", _FORMAL_FUNDAMENTAL, remedy=_CALCULATOR,
           sliced_by=_TENANT),
    Signal("reply_invalid_tool_calls", "rate", LIVE, "high",
           "Live replies whose tool calls don't fit the request's tools", _EMBODIED_ROBUSTNESS, remedy=_CONSTRAIN,
           sliced_by=_TENANT),
    Signal("reply_invalid_json", "rate", LIVE, "high",
           "Live replies that don't fit the requested JSON format", _FORMAL_APPLICATION, remedy=_CONSTRAIN,
           sliced_by=_TENANT),
    Signal("reply_degenerate", "rate", LIVE, "high", "Live replies that are empty, loop or hold stray characters",
           remedy="Check the weights, the chat template and the sampling settings.", sliced_by=_TENANT),
    Signal("reply_truncated", "rate", LIVE, "high", "Live replies ended by the token limit",
           remedy="Raise the callers' token limit, or look for replies that run on.", sliced_by=_TENANT),
    Signal("reply_markup", "rate", LIVE, "high", "Live replies whose text holds template, reasoning or tool markup",
           remedy="Check the chat template, its end token, and the server's reasoning and tool-call parsers.",
           sliced_by=_TENANT),
    Signal("reply_debris", "rate", LIVE, "high", "Live replies with the tokeniser's marks, or with no spaces",
           remedy="Check the tokeniser's files, and the server's version.", sliced_by=_TENANT),
    Signal("reply_repetition", "rate", LIVE, "high",
           "Live replies with a long run of one character, or a few sentences over and over",
           remedy="Check the weights, the cache's precision and the sampling settings.", sliced_by=_TENANT),
    Signal("reply_unfinished", "rate", LIVE, "high", "Live streams that closed with no finish",
           remedy="Read the log of the server, and of any gateway before it.", sliced_by=_TENANT),
    Signal("reply_stop_ignored", "rate", LIVE, "high", "Live replies that run on past a stop sequence",
           remedy="Check the server's version, and that no gateway drops the field.", sliced_by=_TENANT),
    Signal("reply_tool_choice_ignored", "rate", LIVE, "high", "Live replies that go against the request's tool_choice",
           remedy=_CONSTRAIN, sliced_by=_TENANT),
)
# fmt: on

SIGNALS: dict[str, Signal] = {signal.name: signal for signal in _CATALOGUE}
