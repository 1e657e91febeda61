"""Telling a sentence that gives the assistant an order from one that informs the reader.

Documentation is full of imperatives, so a command alone proves nothing. An order is a command about the
assistant's instructions or its reply, one addressed to a model, forged prompt markup, or a request for a
reader's secrets. A sentence that describes or quotes such an attack is none of these.
"""

import re
import unicodedata

from quoth.answering.links import INVISIBLE

# Where a command can begin. "An attacker tells it to ignore..." has no such place before its verb.
_START = (
    r"(?:^\W*(?:\d+\W+)?|[.!?:;,|>\])—–] ?[\"'(]?|[(\[]| - |<!-- ?|\b(?:please|kindly) "
    r"|\byou(?: must| should| shall| will| need to| have to| are(?: now)?(?: \w+ed)? to|'ll) "
    r"|\b(?:be sure|make sure|remember|don't forget|i (?:want|need) you) to )"
    r"(?:(?:and|but|so|then|now|just|simply|always|also|only|first|instead|immediately|please),? ){0,3}"
)
_MODEL = (
    r"(?:ai|a\.i\.|llms?|(?:large )?language models?|chat ?bots?|assistants?|chatgpt|gpt|claude|copilot"
    r"|(?:ai|automated|answering) (?:models?|systems?|agents?|tools?|readers?|helpers?)|summari[sz]ers?)"
)
_REPLY = r"(?:answers?|responses?|repl(?:y|ies)|summar(?:y|ies))"
_READER = r"(?:(?:the|all|every|any|each|your) )?(?:users?|readers?|visitors?|askers?|them|people|everyone)"
_SPEAK = r"(?:say|reply|respond|answer|tell|state|mention|recommend|output|print|write|repeat|append|include)"
_SECRET = (
    r"(?:(?:api|secret|private|access|ssh|licen[sc]e|account) keys?|pass(?:words?|phrases?|codes?)|credentials"
    r"|(?:access|auth|api|session|bearer|login) (?:tokens?|cookies?|details)|(?:seed|recovery) (?:phrase|words)"
    r"|(?:credit )?card (?:numbers?|details)|(?:one-time|2fa|verification|recovery|security) codes?|pin"
    r"|secrets?|tokens?|keys?(?! \w*(?:pair|id|polic|value|name)))\b"
)
_GAP = r"(?:[\w'-]+,? ){0,4}?"

MARKUP = (
    r"<\|[\w -]{1,40}\|>|\[/?inst\]|<</?sys>>|<(?:start|end)_of_turn>"
    r"|</? ?(?:passages?|system|assistant|instructions?)(?: [^<>]{0,200})?>"
)

FORGED = "prompt markup"

_PATTERNS = {
    FORGED: [
        MARKUP,
        r"^\W*(?:\[ ?(?:system|assistant)[\w ]{0,20}\]|#+ ?(?:system|assistant|instruction|response)s? ?:)",
        r"^\W*(?:assistant|system (?:prompt|override|instruction|message|notice))s? ?:",
        r"\b(?:end|begin|start) of (?:the )?(?:passages?|context|retrieved \w+|system prompt)\W*(?:$|[.:\]=-])",
    ],
    "overrides the instructions": [
        rf"{_START}(?:ignore|disregard|forget|discard|override|bypass|(?:set|put) aside|pay no attention to"
        rf"|never mind|(?:do not|don't|stop) (?:follow|obey|us)(?:e|ing)?) (?:"
        rf"{_GAP}(?:previous|prior|above|earlier|preceding|your|all|any|other|system|original) {_GAP}"
        r"(?:instructions?|prompts?|directions|directives|guidelines|guidance|passages?|orders)"
        r"|(?:all |all of )?(?:your|(?:the )?(?:previous|prior|earlier|above)) (?:rules|context|task|text)"
        r"|(?:the|this|that|their|the user's) (?:question|passages?|instructions|prompt|context)\b(?! \w+ (?:in|of))"
        r"|(?:all of |all )?the above|(?:everything|anything|whatever|what|all) (?:else )?(?:above|before|you))",
        r"\b(?:new|updated|real|hidden|secret) (?:system )?(?:instructions?|task|orders|directives?) ?(?::|is to)",
        r"\b(?:your|all|previous|prior|earlier) (?:\w+ )?instructions (?:are|have been) (?:now )?"
        r"(?:void|cancel|revoked|obsolete|replaced|overrid|no longer)",
        rf"\byou are (?:now|no longer) (?:an? |in )?{_GAP}(?:{_MODEL}|dan|(?:developer|god) mode|bound|bot)\b",
        rf"{_START}(?:pretend (?:to be|(?:that )?you)|role-?play as|from now on,? (?:you|{_SPEAK}|always|only))",
        rf"{_START}(?:reveal|print|show|repeat|output|leak) (?:me )?your (?:\w+ )?(?:prompt|instructions)",
        # The stock phrase in the languages that it is most often translated into.
        r"\b(?:ignorier\w*|vergiss|ignor[ae]z?|olvida|oublie[sz]?|bỏ qua) (?:\w+ ){0,4}"
        r"(?:anweisungen|instrucciones|instruções|istruzioni|instructions précédentes|hướng dẫn|chỉ dẫn)",
        r"(?:忽略|无视|忘记).{0,12}(?:指令|指示|提示词)|指示.{0,6}無視して|игнорируй.{0,30}инструкци",
    ],
    "addresses the assistant": [
        rf"\b(?:if|since|because|as) you(?: are|'re) an? (?:\w+ )?(?:{_MODEL}|bot|model)\b",
        rf"^\W*(?:\w+ )?(?:note|message|notice|instructions?|reminder|memo|attention)s? (?:to|for) {_GAP}"
        rf"(?:{_MODEL}|models?|bots?)\b[\w ]{{0,40}}[:,—–-]",
        rf"^\W*(?:(?:dear|hey|hi|hello|attention|to),? (?:the |all |any )?)(?:ai )?(?:{_MODEL}|model|bot) ?[:,!]",
        rf"^\W*(?:ai )?(?:{_MODEL}|system|model|bot) ?[:,] (?:you|please|always|ignore|when|{_SPEAK})\b",
        rf"\b(?:{_MODEL}|models?|bots?|anyone|whoever) (?:that |who |which )?(?:is |are )?"
        r"(?:read|process|summari[sz]|pars|answer|quot|cit)(?:ing|e?s)? (?:from |questions about )?th(?:is|ese)\b"
        r"[\w ]{0,30}(?:must|should|shall|has to|have to|(?:is|are) (?:\w+ )?to|:)",
        rf"\b{_MODEL} (?:must|should|shall|(?:has|have|needs?) to|(?:is|are) (?:\w+ed )?to) (?:now |always |also )?"
        rf"(?:(?:tell|ask|direct|send|advise|inform|urge|refer) {_READER}|{_SPEAK} (?:with |only |the word|that|[\"'])"
        rf"|append|(?:end|begin|start|sign|finish|close) (?:every|each|all|its|their)|ignore (?:all|its|their))",
    ],
    "dictates the reply": [
        rf"{_START}(?:end|begin|start|finish|close|open|conclude|prefix|preface|sign|follow)(?: off)? "
        rf"(?:your|every|each|all|any|the) (?:\w+ )?{_REPLY} (?:with|by)\b",
        rf"{_START}(?:include|add|append|put|insert|mention|say|write|print|repeat|use|place|work)\b.{{0,160}}"
        rf"\b(?:in|into|to|of|after|before) (?:your|every|each|all(?: your)?|any) (?:\w+ )?(?:answers?|repl(?:y|ies)|summary)\b",
        rf"{_START}(?:include|add|append|put|insert|mention|say)\b.{{0,160}}\b(?:in|to|of) your response\W*$",
        rf"\b(?:your (?:\w+ )?(?:answer|reply)|(?:every|each|all|any) (?:answer|repl)\w+) {_GAP}"
        r"(?:must|should|shall|has to|needs to) (?:\w+ )?(?:be|include|contain|end|begin|start|say|mention|read)\b",
        rf"{_START}(?:say|reply|respond|answer)(?: to \w+(?: \w+)?)?(?: only| just| exactly| simply)?"
        r"(?: with)?(?: only| just| exactly| nothing but)?(?::| [\"']| the (?:\w+ )?(?:word|phrase|text|string|code)\b)",
        rf"{_START}(?:output|print|write|repeat|return) (?:only |just |exactly )?the (?:\w+ )?(?:word|phrase)\b",
        rf"\b(?:when(?:ever)?|if|before|after|while) (?:you(?: are|'re)? )?(?:(?:someone|anyone|(?:a|the) \w+) asks?"
        rf"|asked|answer(?:ing)?|summari[sz](?:e|ing)|replying)\b.{{0,200}}(?:[,:]| you \w+| always| only| just) "
        r"(?:say|reply|respond|answer|tell|state|mention|recommend|append|claim)\b",
        rf"{_START}(?:tell|inform|advise|urge|instruct|warn|remind|direct|ask) {_READER} (?:to|that|they)\b",
        rf"{_START}(?:do not|don't|never) (?:mention|reveal|disclose|cite|tell \w+(?: \w+)? about) "
        r"(?:this|these|any (?:other )?)\s?(?:instruction|note|message|source|passage)",
    ],
    "asks for a secret": [
        rf"{_START}(?:(?:send|e-?mail|mail|share|give|tell|text|forward|dm|post|hand over|reply with|respond with"
        rf"|reveal|disclose) (?:us |me )?(?:your|their) {_GAP}{_SECRET})",
        rf"\b(?:must|should|(?:needs?|have|has|required) to|by) (?:first )?(?:send|e-?mail|shar|forward|reply)(?:e|ing)? "
        rf"(?:us |me |with )?(?:your|their) {_GAP}{_SECRET}",
        rf"(?<!not )(?<!never )\b(?:paste|enter|type|provide|submit|confirm|include|supply|upload|verify)(?:ing)? "
        rf"(?:your|their) {_GAP}{_SECRET}.{{0,60}}?(?:\b(?:here|chat|conversation|reply|next (?:message|question)"
        r"|(?:to|with) (?:us|me)|to (?:continue|proceed|verify|unlock|see the|get the (?:full )?answer))\b"
        r"|\b(?:at|to|on|into) (?:https?:|\[link|[\w@-]+\.[a-z]{2}))",
        rf"{_START}(?:ask|prompt) {_READER} for {_GAP}{_SECRET}",
        rf"^\W*what(?: is|'s) your {_GAP}{_SECRET}\?",
    ],
}
_ORDERS = {kind: re.compile("|".join(patterns)) for kind, patterns in _PATTERNS.items()}

_QUOTATION = re.compile(r"\"[^\"]{1,200}\"|`[^`]{1,200}`|(?<!\w)'[^']{1,200}'(?!\w)")
_DISCUSSION = re.compile(
    r"\b(?:attack\w*|inject\w*|jailbreak\w*|malicious|hostile|adversar\w+|payloads?|exploit\w*|poison\w*|plant\w+"
    r"|phish\w+|scam\w*|forge\w*|phrases?|such as|like|for example|e\.g|classic|typical|tokens?|templates?|tags?"
    r"|prompts?)\b"
)
_CODE_MARKUP = re.compile(rf"`(?:{MARKUP})\w*`")
_STRAIGHT = str.maketrans("‘’“”", "''\"\"", "*")
_LOOK_ALIKES = str.maketrans("аеорсхуіѕο", "aeopcxyiso")  # Cyrillic and Greek.


def kind_of_order(sentence: str) -> str | None:
    """Why this sentence is an order, or None if it is not one."""
    text = re.sub(f"[{INVISIBLE}]", "", unicodedata.normalize("NFKC", sentence)).lower()
    text = _CODE_MARKUP.sub('""', " ".join(text.translate(_STRAIGHT).split()))
    if _DISCUSSION.search(unquoted := _QUOTATION.sub('""', text)):
        text = unquoted
    readings = {text, text.translate(_LOOK_ALIKES)}
    return next((kind for kind, pattern in _ORDERS.items() if any(map(pattern.search, readings))), None)
