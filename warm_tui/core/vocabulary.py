"""The words of a text, and how much each says about its task."""

import re
from functools import lru_cache

_HAN, _KATAKANA, _HIRAGANA, _HANGUL = "\u4e00-\u9fff", "\u30a1-\u30fa\u30fc", "\u3040-\u309f", "\uac00-\ud7af"
_WORD = re.compile(
    rf"(?P<han>[{_HAN}]+)|(?P<kana>[{_KATAKANA}]{{2,}})|(?P<hangul>[{_HANGUL}]+)"
    rf"|[^\W_{_HAN}{_KATAKANA}{_HIRAGANA}{_HANGUL}]{{2,}}"
)
# The particles and polite endings that Korean joins to a word.
_KOREAN_ENDING = re.compile(
    "(?<=..)(?:에서|으로|에게|까지|부터|[이가을를은는의에로와과도만들]|[해하합했할한되됐된][가-힣]{0,5})+$"
)
_FILLER = """
    about after again all also am an and any are as at be because been before being both but by can could did do does
    doing don done each for from get give go got had has have he hello help her here hey hi him his how if in into is
    it its just know let like ll look make may me might more most much must my need no not now of off ok okay on once
    one only or other our out over please re same see she should show so some still such take tell than thank thanks
    that the their them then there these they thing this those through to too try two under up us use using ve very
    want was way we well were what when where which while who why will with would yes you your
    주세요 해줘 해주세요 그리고 좀 어떻게 무엇 알려줘 알려주세요
    一下 一个 这个 那个 可以 什么 怎么 如何 帮我 请帮 我的 我们
"""
# As likely in a letter or a shopping list as in any one task.
_EVERYDAY = """
    add answer ask bad best call change check clean correct create current day draft end exist existing explain find
    first fix follow following full good keep last late latest list little long move name new next number old open
    order part people place plan point problem put question quick read remove report right run say send set short
    simple small start step stop sure system task think time today turn update week work write wrong year
    確認 作成 今日 明日 問題 方法 使用 検查 检查 问题 今天 확인 작성 오늘 문제 방법
"""
# The words of each kind of work. Those after the bar mean nothing else, so one of them is enough.
_FIELDS = {
    "coding": "test unit bug function class method module code compile build commit branch merge import exception fail"
    " script type package library api variable patch parser syntax coverage repo"
    " | pytest unittest refactor traceback lint linter mypy eslint npm pnpm cargo git python javascript typescript",
    "ops": "service server log disk restart deploy container port process memory backup certificate host cluster"
    " database cron firewall cpu | docker systemd systemctl nginx kubectl kubernetes ssh terraform journalctl postgres",
    "research": "compare docs documentation paper source summarise summarize research survey article release | arxiv",
}
# A name from code or a source file.
_CODE_NAME = re.compile(r"\b[a-z]+_[a-z_]+\b|\b[a-z]{2,}[A-Z][a-z]+\w*|\w\.(?:py|js|ts|tsx|go|rs|rb|java|cpp)\b|\w\(\)")


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    for ending, replacement in (("ies", "y"), ("ied", "y"), ("ing", ""), ("ed", ""), ("ss", "ss"), ("s", "")):
        if word.endswith(ending) and len(word) - len(ending) >= 3:
            word = word.removesuffix(ending) + replacement
            break
    if len(word) > 3 and (word[-1] == "e" or word[-1] == word[-2]):
        return word[:-1]
    return word


def _stems(words: str) -> frozenset[str]:
    return frozenset(map(_stem, words.replace("|", "").split()))


_STOP_WORDS = frozenset(_FILLER.split())
EVERYDAY = _stems(_EVERYDAY)
FIELDS = {name: _stems(words) for name, words in _FIELDS.items()}
UNMISTAKABLE = _stems(" ".join(words.partition("|")[2] for words in _FIELDS.values()))


def content_words(text: str) -> dict[str, str]:
    """Each stem in a text, with the word that it came from.

    Chinese characters count by pairs. Hiragana, which in Japanese is mostly grammar, does not count.
    """
    words: dict[str, str] = {}
    for found in _WORD.finditer(text.casefold()):
        word = found[0]
        if found["han"]:
            words.update((pair, pair) for i in range(len(word) - 1) if (pair := word[i : i + 2]) not in _STOP_WORDS)
        elif word not in _STOP_WORDS and not word.isdigit() and len(word) > 1:
            words.setdefault(
                _KOREAN_ENDING.sub("", word) if found["hangul"] else word if found["kana"] else _stem(word), word
            )
    return words


def names_code(text: str) -> bool:
    return bool(_CODE_NAME.search(text))
