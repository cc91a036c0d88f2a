"""LaTeX to MathML, spaced as TeX would. A browser's own rules treat most marks as a plus sign."""

import html
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from latex2mathml.converter import convert

THIN_SPACE = "0.17em"
NO_SPACE = {"lspace": "0", "rspace": "0"}
UNSPACED = set("/|‖.")
SIGNS = set("+−±")
OPENING, CLOSING = set("([{"), set(")]}|‖")
PRIMES = set("′″‴")
SCRIPTED = {"msub", "msup", "msubsup", "munder", "mover", "munderover"}


def mathml(latex: str, display: bool) -> str:
    latex = latex.replace("{aligned}", "{align*}")  # latex2mathml knows the starred form only
    converted = convert(latex, xmlns="", display="block" if display else "inline")
    try:
        formula = ElementTree.fromstring(converted)
    except ElementTree.ParseError:  # latex2mathml leaves a stray & or < as it is
        return f"<math><merror><mtext>{html.escape(latex)}</mtext></merror></math>"
    for element in formula.iter():
        if element.tag in SCRIPTED:
            for script in element[1:]:
                _set_script(script)
        else:
            _space_row(list(element))
    return ElementTree.tostring(formula, "unicode")


def _set_script(script: Element) -> None:
    for operator in script.iter("mo"):
        operator.attrib |= NO_SPACE
    if script.text == "^":
        script.text = "ˆ"  # the accent, which is smaller than the keyboard's mark
        script.set("class", "hat")
    elif script.text in PRIMES:
        script.set("class", "prime")


def _base(element: Element) -> Element:
    """What carries the scripts or the accent, as x does in x squared."""
    return _base(element[0]) if element.tag in SCRIPTED else element


def _ends_a_term(element: Element | None) -> bool:
    return element is not None and (element.tag != "mo" or element.text in CLOSING)


def _space_row(row: list[Element]) -> None:
    bases = [_base(element) for element in row]
    for before, element, after in zip([None, *bases], bases, [*bases[1:], None]):
        text = element.text or ""
        if element.tag == "mo" and text in UNSPACED:
            element.attrib |= NO_SPACE
            element.attrib.setdefault("stretchy", "false")
        elif element.tag == "mo" and text in SIGNS and not _ends_a_term(before):
            element.set("form", "prefix")
        elif element.tag in ("mi", "mo") and len(text) > 1 and text.isalpha():  # such as ln
            is_applied = after is not None and after.text not in OPENING
            element.tag = "mo"
            element.set("lspace", THIN_SPACE if _ends_a_term(before) else "0")
            element.set("rspace", THIN_SPACE if is_applied else "0")
