import pytest

from quoth.text.language import detect_language


@pytest.mark.parametrize(
    ("text", "language"),
    [
        ("What does die() do in Perl?", "en"),
        ("Who was Nguyễn Văn Thiệu?", "en"),
        ("What does 你好 mean?", "en"),
        ("kubectl apply dry run error", "en"),
        ("lambda vpc config timeout max memory limit", "en"),
        ("Los Angeles de facto standard", "en"),
        ("Wie installiere ich das Paket?", "de"),
        ("Comment installer le paquet sur mon ordinateur ?", "fr"),
        ("¿Cómo puedo instalar el paquete?", "es"),
        ("Làm sao để cài đặt Jekyll?", "vi"),
        ("lam sao de cai dat Jekyll khong can Ruby", "vi"),
        ("Jak mogę zainstalować ten pakiet na swoim komputerze?", "pl"),
        ("如何安装 Jekyll Docker？", "zh"),
        ("Jekyllをインストールする方法は？", "ja"),
        ("설치하는 방법은 무엇입니까?", "ko"),
        ("ติดตั้งอย่างไร", "th"),
        ("Как установить этот пакет?", "ru"),
        ("Das ist der Code, mit dem ich die Datei lese.\n\n```\nfor a in the if not this or that\n```", "de"),
    ],
)
def test_languages(text, language):
    assert detect_language(text) == language


@pytest.mark.parametrize("text", ["", "42", "Jekyll", "`np.argsort` https://example.com/the/of"])
def test_too_little_text_gives_the_default(text):
    assert detect_language(text, default="de") == "de"


def test_plain_english_is_english_on_any_site():
    assert detect_language("How do I install it?", default="vi") == "en"
