"""Writing systems that put no spaces between words, as the insides of regex character classes."""

HAN = "\u3005\u3007\u3400-\u4dbf\u4e00-\u9fff\uf900-\ufaff\U00020000-\U0003134f"
KANA = "\u3041-\u30fa\u30fc-\u30ff\u31f0-\u31ff\uff66-\uff9f"
THAI = "\u0e01-\u0e7f"
SOUTHEAST_ASIAN = THAI + "\u0e80-\u0eff\u1000-\u109f\u1780-\u17ff"  # With Lao, Burmese and Khmer.
UNSPACED = HAN + KANA + SOUTHEAST_ASIAN
