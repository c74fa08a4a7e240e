"""Take out of a masked sentence the values that it names only to set them aside."""

from sentinel.probes.grading.masking import slot_pattern

_NOT = r"(?:\bnot|n't)(?: \w{1,12}ly)?"
# What is dismissed stands before these words…
_IS_DISMISSED = slot_pattern(
    r"\b(?:irrelevante?|unrelated|immaterial|extraneous|unnecessary|unimportant|unerheblich|red herring"
    r"|distract(?:ion|or)s?|(?:extra|additional|background) (?:information|info|details?)|beside the point"
    r"|no (?:bearing|effect|impact|influence|relevance|role|difference)|nothing to do with"
    r"|be (?:safely )?(?:ignored|disregarded)|no (?:es relevante|afecta|influye|importa)"
    r"|nicht relevant|keine Rolle|keinen Einfluss)\b"
    rf"|{_NOT} (?:relevant|related|needed|pertinent|matter|affect|impact|influence|factor in(?:to)?"
    r"|count(?= ?(?:here|[.)]|$))"
    r"|part of the (?:calculation|question|problem|total|sum)"
    r"|(?:change|alter) (?:the|this|that|anything|how))\b|无关|不影响|関係(?:あり|が?な)"
)
# …and after these.
_DISMISSES = slot_pattern(
    r"\b(?:ignor(?:e|ed|ing)|disregard(?:ed|ing)?|regardless of|irrespective of|(?:leaving|setting) aside"
    r"|irrelevant (?:that|whether|(?:detail|fact|information)s?:?))(?!\w)"
    r"(?:(?![,;:=)]| (?:so|and|they|we|you|gives|leaves) ).){0,200}+"
    rf"|{_NOT} (?:matter|relevant) (?:that|whether|how|if)\b[^,;:=)]{{0,200}}+"
    rf"|{_NOT} (?:to be )?confused?\b[^;)]{{0,200}}+"
)
_CLAUSE_BREAK = slot_pattern(
    r"([;:(]| [-—] |,? (?:but|so|because|since|although|though|while)\b|(?<=§) (?=it\b)| and (?=the )"
    r"|, (?=(?:and|as|it|the|this|that|his|her|their|\w{1,30}'s|§'s)\b))"
)


def without_dismissed(sentence: str) -> str:
    sentence = _DISMISSES.sub("~", sentence)
    if not _IS_DISMISSED.search(sentence):
        return sentence
    return "".join(_after_dismissal(clause) for clause in _CLAUSE_BREAK.split(sentence))


def _after_dismissal(clause: str) -> str:
    """What follows may be the answer: "the walk doesn't change the total of 38"."""
    found = _IS_DISMISSED.search(clause)
    return " ~" + clause[found.end() :] if found else clause
