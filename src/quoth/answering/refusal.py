"""The refusal, in each reader's language, and how to recognise it."""

from quoth.text.match import squash

REFUSAL = "The blog doesn't cover this."
PART_REFUSAL = "The blog doesn't cover the rest of the question."
WITHHELD = "No answer passed the check against the site's text."

_TRANSLATED = {
    "de": "Der Blog behandelt dieses Thema nicht.",
    "es": "El blog no trata este tema.",
    "fr": "Le blog ne traite pas ce sujet.",
    "it": "Il blog non tratta questo argomento.",
    "ja": "このブログではその内容を扱っていません。",
    "ko": "이 블로그에서는 해당 내용을 다루지 않습니다.",
    "nl": "De blog behandelt dit onderwerp niet.",
    "pt": "O blog não aborda este assunto.",
    "ru": "В блоге об этом не говорится.",
    "th": "บล็อกนี้ไม่มีเนื้อหาเกี่ยวกับเรื่องนี้",
    "vi": "Blog này không đề cập đến nội dung này.",
    "zh": "本博客没有涉及这个问题。",
}


def refusal_in(language: str) -> str:
    return _TRANSLATED.get(language, REFUSAL)


def is_refusal(text: str, refusal: str | None = None) -> bool:
    """Whether the text begins with the refusal, whatever its apostrophes, case and contractions."""
    wordings = (refusal or REFUSAL, REFUSAL, *_TRANSLATED.values())
    return _plain(text).startswith(tuple(filter(None, map(_plain, wordings))))


def _plain(text: str) -> str:
    return squash(text.lower().replace("’", "'").replace("n't", " not"))
