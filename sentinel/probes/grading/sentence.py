"""Which of the answers that one masked sentence mentions does it assert?"""

from sentinel.probes.grading.masking import ANY_SLOT, slot_pattern

_DECORATION = slot_pattern(r"[\"\[\]\x02\x03]|(?<!\w)'(?=§)|(?<=§)'(?!s\b)")
_WRAPPED = slot_pattern(r"\( ?(§) ?\)")
_PARENTHESIS = slot_pattern(r"\((?!or\b)[^()]*+\)")
_OPENING_REASON = slot_pattern(
    r"(?:^|\b(?:and|but|so) )(?:since|because|as|given|although|though|while|if|when|after|da|weil|como)\b[^,]{0,300}+,"
)
_REASON = slot_pattern(
    r"(?<=.)(?:\b(?:because|since|although|though|whereas|given that|assuming|porque|ya que|weil|denn)\b"
    r"|, (?:as|while|da|i\.e\.)(?!\w)|, which (?:is (?!§)|is § (?:more|less|fewer)|was|has|can)|因为"
    r"|, (?:including|which (?:supersed|replac|overrid)es)\b|, § (?:more|less|fewer) than\b(?=[^,=]{0,40}+$)"
    r"|\b(?:followed by|ahead of|compared (?:to|with)|versus|seguid[oa] (?:de|por)|gefolgt von)\b(?=[^=]{0,200}+$))"
)
# "38 coins: Ana has 20 and Bo has 18" gives the parts of a value that it has already stated.
_PARTS = slot_pattern(
    r"(§(?: [^\W\d]{1,14}){1,3})(?::| [-—]) (?:[^\W\d]{1,14} ){0,3}§(?: [^\W\d]{1,14}){0,3},? and "
    r"(?:[^\W\d]{1,14} ){0,3}§(?: [^\W\d]{1,14}){0,3}\.?$"
)
_RESUMED = slot_pattern(r"\b(?:so|therefore|thus|hence)\b|所以|因此")
_FILLER = r"(?:(?:be|been|have|the|an?|in|at|to|on|equal|equals?|option|really|actually|en|el|la|der|die|das) ){0,3}"
_NEGATED = slot_pattern(
    rf"(?:(?:\b(?:not|cannot|never|neither|nor|rather than|instead of|unlike|except|nicht|kein|no es)|n't|[≠]"
    rf"|!=) {_FILLER}"
    r"|\b(?:not|never) \w{1,12} (?:in|at|to) (?:the )?|n't \w{1,12} (?:in|at|to) (?:the )?|不是|不在|并非"
    r"|而非)§(?: (?:or|nor) §)*+"
    r"|§(?:\)? ?§)?(?: (?:is|was) (?:not|incorrect|wrong)\b| "
    r"(?:isn't|wasn't|can't be|cannot be|ist nicht|no es)\b|ではな|ではあり|じゃな|不是)"
)
_OR = r"(?:\b(?:or|oder|o|u)\b|或者?|还是|または|か|/)"
_PERHAPS = r"(?:maybe|perhaps|possibly|probably|vielleicht|quizás?)"
_ALTERNATIVES = slot_pattern(
    rf"§\)?(?: [^\W\d]{{1,12}})?[ ,(]{{0,3}}(?:{_OR}|(?:but )?{_PERHAPS}|but (?:it )?(?:could|might|may)(?: also)? be)"
    rf" ?(?:(?:{_PERHAPS}|else|it|is|could|might|may|also|be|the|an?|in|option) ){{0,4}}§"
    r"|\bbetween § and §(?! (?:is|are|=))|§-§$"
)
_LIST = slot_pattern(r"§(?:(?:[,;] ?(?:and )?| and | und | y |[.和と]|\)? ?)(?:the )?§)++")
_OPERATOR = r"(?:[-+×÷*/^·]|x|plus|minus|times|divided by|multiplied by|mal|más|menos|por|加上?|减去?|乘以?|除以)"
# An operand may have a unit, or the gap that an aside has left: "31 coins + 45 (Ana's) + 8".
_OPERATION = slot_pattern(rf"§(?:(?: [^\W\d]{{1,14}}(?= {{1,2}}[+×÷*]))?\)* {{0,2}}{_OPERATOR} ?\(*§)++")
_ROUGHLY = (
    r"(?:(?:about|approximately|exactly|roughly|around|just|only|now|still|then|therefore|indeed|simply|an?"
    r"|the|in|at|option|equal to|[-€£¥]) ?){0,3}"
)
_EQUALS = slot_pattern(rf"[=≈] ?{_ROUGHLY}(§)")
_PREDICATE = slot_pattern(
    r"(?:\b(?:is|are|was|were|be|equals?|gives?(?: us)?|gets?|yields?|returns?|prints?|total of|es|son|ist"
    r"|result(?:s|ed|ing)? in|an? (?:sum|product|difference|quotient|result|value) of(?! § (?:and|by)\b)"
    r"|(?:lives|works|studies|born|look) in|(?:left|end(?:s|ed)?(?: up)?) with"
    r"|sind|ergibt|beträgt|igual a)\b:?"
    rf"|[:是为は→]|等于) ?{_ROUGHLY}(§)"
)
_SUBJECT = slot_pattern(
    r"(§)\)? (?:is|was|would be|ist|es) (?:the|what|my|our|correct|right|die|der|das|el|la)\b(?! §)"
)
_LEADS_ON = slot_pattern(rf"§(?: (?:is|was|=) {_ROUGHLY}|, (?:but|and|so) the \w{{1,20}} (?:is|was) )§")
_OWNER = slot_pattern(r"§'s (?=\w)")
_OWNER_OF_A_NAME = slot_pattern(r"\bof §(?= (?:is|was) (?-i:[A-Z][a-z]{1,30})[.!]?$)")
_ATTRIBUTE = slot_pattern(r"§[的の]")
_NEW_CLAUSE = slot_pattern(r"(?<!, §), and (?=§(?: of|'s| is| are| was| has)\b)")
_CIRCUMSTANCE = slot_pattern(
    r"(?<!total )(?<!result )\b(?:of|for|from|after|over|per|by|in|within|with|than|step|each|every|von|de) "
    r"(?:the |all )?§(?: and §)?"
    r"|§ of (?:them|which|these|those)\b"
    # What happened on the way: "42 left after giving 8 to Tom".
    r"|\b(?:(?:after|before|having) (?:\w{1,12}(?:ing|ed|en)|s?he|they|you|we)|después de|tras|nachdem) "
    r"(?:(?!has |have )[^\W\d]{1,12} ){0,3}§(?: of (?:\w{1,5} )?§)?(?:(?: \w{1,12}){0,3} and (?:\w{1,12}ing )?§)*+"
)


def asserted(sentence: str, *, marked: bool = False, stressed: str = "") -> str:
    """The slots that the sentence puts forward: none, one, or several when it hedges.

    After a marker the answer comes first. Elsewhere a sentence works its way towards it, unless it is the
    `stressed` slot.
    """
    claim = _NEGATED.sub("~", _main_clause(sentence))
    claim = _NEW_CLAUSE.sub(" ~ ", _OWNER.sub("the ", _OWNER_OF_A_NAME.sub("~", claim)))
    if ANY_SLOT.search(others := _ATTRIBUTE.sub("~", claim)):
        claim = others
    slots = ANY_SLOT.findall(claim)
    if len(set(slots)) < 2:
        return "".join(slots[:1])
    chosen = _choose(claim, marked, stressed)
    return _rivals(claim, chosen) or claim[chosen]


def _main_clause(sentence: str) -> str:
    """The sentence less its reasons and asides, which name other values without putting them forward."""
    claim = _WRAPPED.sub(r"\1", _without_asides(_DECORATION.sub("", sentence).strip()))
    claim = _PARTS.sub(r"\1", claim)
    opening = _OPENING_REASON.search(claim)
    if opening and ANY_SLOT.search(claim, opening.end()):
        claim = claim[: opening.start()] + claim[opening.end() :].lstrip()
    if reason := _REASON.search(claim):
        resumed = _RESUMED.search(claim, reason.end())
        claim = claim[: reason.start()] + (claim[resumed.start() :] if resumed else "")
    return claim


def _without_asides(sentence: str) -> str:
    # "(A) or (B)" keeps its brackets' contents; "71 (23 + 48)" does not.
    outside = _PARENTHESIS.sub(lambda aside: aside[0] if _WRAPPED.fullmatch(aside[0]) else "", sentence)
    return outside if ANY_SLOT.search(outside) else sentence


def _choose(claim: str, marked: bool, stressed: str) -> int:
    """Where the answer stands in a claim that names several values."""
    results = _OPERATION.sub(lambda operation: "~" * len(operation[0]), claim)
    if not ANY_SLOT.search(results):
        return next(ANY_SLOT.finditer(claim)).start()
    if stressed and (at := results.rfind(stressed)) >= 0 and not _LEADS_ON.match(results, at):
        return at
    first = next(ANY_SLOT.finditer(results))
    if marked and first.start() <= 1 and not _EQUALS.match(results, first.end() + 1):
        return first.start()
    stated = [found.start(1) for pattern in (_EQUALS, _PREDICATE) for found in pattern.finditer(results)]
    central = _CIRCUMSTANCE.sub(lambda phrase: "~" * len(phrase[0]), results)
    stated += [found.start(1) for found in _SUBJECT.finditer(central)]
    if stated:
        return max(stated)
    positions = [slot.start() for slot in ANY_SLOT.finditer(central if ANY_SLOT.search(central) else results)]
    return positions[0 if marked else -1]


def _rivals(claim: str, chosen: int) -> str:
    """The slots of a list or a pair of alternatives that the chosen one belongs to."""
    for pattern in (_ALTERNATIVES, _LIST):
        for group in pattern.finditer(claim):
            slots = "".join(dict.fromkeys(ANY_SLOT.findall(group[0])))
            if group.start() <= chosen < group.end() and len(slots) > 1:
                return slots
    if not _EQUALS.search(claim) and not ANY_SLOT.search(_OPERATION.sub("", claim)):
        # A sum that was never worked out gives no one value.
        return "".join(dict.fromkeys(ANY_SLOT.findall(claim)))
    return ""
