"""Users' text as Markdown and LaTeX that print it and do nothing else."""

import re
import unicodedata

from agqbench.support.text import for_terminal

_MARKDOWN_SYNTAX = re.compile(r"[\\`*_\[\]|&$~#]|<(?! )")
_MARKDOWN_BLOCK_START = re.compile(r"^\s*(\d*)([-+>=]|(?<=\d)[.)](?= ))")
_GREEK = (
    "alpha beta gamma delta zeta eta theta iota kappa mu nu xi pi rho sigma tau upsilon chi psi "
    "omega Gamma Delta Theta Xi Pi Sigma Upsilon Phi Psi Omega"
)
# As mathematics, these print under every engine and in every font.
_MATH = {
    unicodedata.lookup(f"GREEK {'SMALL' if n.islower() else 'CAPITAL'} LETTER {n}"): f"\\{n}"
    for n in _GREEK.split()
}
_MATH |= {"λ": r"\lambda", "Λ": r"\Lambda", "ε": r"\varepsilon", "ϵ": r"\epsilon", "µ": r"\mu"}
_MATH |= {"ϑ": r"\vartheta", "ϕ": r"\phi", "φ": r"\varphi", "ς": r"\varsigma", "\u03bf": "o"}
_MATH |= {"≤": r"\leq", "≥": r"\geq", "≠": r"\neq", "≈": r"\approx", "∞": r"\infty", "±": r"\pm"}
_MATH |= {"→": r"\to", "←": r"\leftarrow", "∈": r"\in", "√": r"\surd", "\u2113": r"\ell"}
_MATH |= {"\N{MULTIPLICATION SIGN}": r"\times", "\N{MINUS SIGN}": "-", "<": "<", ">": ">"}
_MATH |= {"†": r"\dagger", "‡": r"\ddagger"}
_MATH |= {digit: f"_{number}" for number, digit in enumerate("₀₁₂₃₄₅₆₇₈₉")}
_MATH |= {digit: f"^{number}" for number, digit in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")}
_LATEX = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    # At the start of a row, these would be read as arguments of the \\ before them.
    | {character: f"{{{character}}}" for character in "[]*"}
    | {character: f"${symbol}$" for character, symbol in _MATH.items()}
    | {
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "`": r"\textasciigrave{}",
        "|": r"\textbar{}",
        "…": r"\ldots{}",
        "\N{EN DASH}": "--",
    }
)
_BEYOND_LATIN = re.compile("[^\x00-\u017f\u2014\u2018\u2019\u201c\u201d\u20ac]")
_MINUS_SIGN = re.compile(r"(?<![^\s(=])-(?=\d)")


def for_markdown(text: str, starts_line: bool = False) -> str:
    escaped = _MARKDOWN_SYNTAX.sub(r"\\\g<0>", for_terminal(text))
    return _MARKDOWN_BLOCK_START.sub(r"\1\\\2", escaped).lstrip() if starts_line else escaped


def for_latex(text: str) -> str:
    pieces = re.split("(?<=-)(?=-)", for_terminal(text))  # Two hyphens would fuse into a dash.
    escaped = _MINUS_SIGN.sub("$-$", "{}".join(piece.translate(_LATEX) for piece in pieces))
    # pdfLaTeX would stop at these, so it prints their code points; other engines print them.
    return _BEYOND_LATIN.sub(
        lambda found: rf"\ifdefined\Umathchar {found[0]}\else (U+{ord(found[0]):04X})\fi{{}}",
        escaped,
    )


def shorten(text: str, width: int) -> str:
    """One line of at most `width` characters. Both ends stay, as names often differ at the end."""
    line = for_terminal(text)
    tail = width // 3
    return line if len(line) <= width else f"{line[: width - tail - 1]}…{line[-tail:]}"
