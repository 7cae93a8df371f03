"""Drug names without their spelling."""

import re
import unicodedata

UNIT = r"(?:mpk|[munp]g(?:/(?:kg|ml|l|m2))?|[munp]m(?:ol(?:/l)?)?)"
DOSE = re.compile(rf"[\s_@(\[-]+\d+(?:[.,]\d+)?\s*{UNIT}\b[)\]]?")
SALT = re.compile(
    r"\d?(?:mono|di|tri|hemi|sesqui|bi|tetra|penta|hexa)?"
    r"(?:hcl|hbr|hydrochloride|hydrobromide|chloride|bromide|iodide|mesylate|mesilate|tosylate|tosilate|besylate"
    r"|besilate|maleate|malate|fumarate|tartrate|citrate|succinate|lactate|acetate|phosphate|sulfate|sulphate"
    r"|oxalate|pamoate|sodium|potassium|calcium|magnesium|hydrate|anhydrous|salt)"
)
# In "sodium acetate" or "dimethyl fumarate" the last word is the drug, and no mere counter-ion.
NO_PARENT = re.compile(
    r"(?:mono|di|tri)?(?:sodium|potassium|calcium|magnesium|lithium|zinc|ammonium|alumin\w+|barium|copper|cupric"
    r"|ferr\w+|iron|silver|gallium|strontium|hydrogen|\w+yl|\w?)"
)
# A nucleotide or a sugar phosphate is a different molecule from its parent.
PHOSPHATE_ESTER = re.compile(r".*(?: \d|osine|uridine|cytidine|thymidine|thiamine?|pyridoxal) \w*phosphate")
GREEK = str.maketrans({"α": "alpha", "β": "beta", "γ": "gamma", "δ": "delta", "μ": "u"})  # noqa: RUF001


def drug_key(name: str) -> str:
    """Return one key for every spelling of a name: letter case, punctuation, dose and salt do not count.

    >>> drug_key("Erlotinib HCl (10 uM)"), drug_key("BYL-719")
    ('erlotinib', 'byl719')
    """
    text = unicodedata.normalize("NFKD", name).casefold().translate(GREEK)
    text = "".join(character for character in text if not unicodedata.combining(character))
    # The sign of rotation tells enantiomers apart, of which often only one is active.
    text = DOSE.sub(" ", text.replace("_", " ")).replace("(+)", " plus ").replace("(-)", " minus ")
    words = re.findall(r"\w+", text)
    while _ends_in_salt(words):
        words.pop()
    return "".join(words) or name.strip()


def _ends_in_salt(words: list[str]) -> bool:
    if len(words) < 2 or not SALT.fullmatch(words[-1]):
        return False
    return not (NO_PARENT.fullmatch("".join(words[:-1])) or PHOSPHATE_ESTER.fullmatch(" ".join(words)))
