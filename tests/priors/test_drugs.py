import pytest

from priortab.priors.drugs import drug_key


@pytest.mark.parametrize(
    "spellings",
    [
        ("BYL719", "byl-719", "BYL 719 "),
        ("gemcitabine", "gemcitabine-50mpk", "Gemcitabine hydrochloride", "gemcitabine_10nM"),
        ("binimetinib", "binimetinib-3.5mpk", "Binimetinib (3,5 mg/kg)"),
        ("Bleomycin", "Bleomycin (50 uM)", "Bleomycin 50 µM", "bleomycin sulfate"),
        ("GSK-LSD1", "GSK-LSD1-2HCl "),
        ("figitumumab", 'figitumumab"'),
        ("beta-lapachone", "β-Lapachone"),
    ],
)
def test_spelling_dose_and_salt_do_not_count(spellings):
    assert len(set(map(drug_key, spellings))) == 1


@pytest.mark.parametrize(
    "names",
    [
        ("sodium acetate", "sodium chloride"),
        ("dimethyl fumarate", "dimethyl sulfate"),
        ("adenosine", "adenosine triphosphate"),
        ("(+)-JQ1", "(-)-JQ1"),
        ("Torin 1", "Torin 2"),
        ("007", "7"),
    ],
)
def test_different_molecules_keep_different_keys(names):
    assert drug_key(names[0]) != drug_key(names[1])
