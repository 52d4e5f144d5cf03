from upheld.drift import criteria
from upheld.drift.meanings import mean_jaccard


def test_answers_without_spaces_overlap_in_part():
    assert 0.4 < mean_jaccard(["最大的行星是木星。", "木星是最大的行星。"]) < 1


def test_a_learnt_phrase_matches_within_a_sentence_without_spaces():
    assert criteria.matches(criteria.widened("Jupiter", "木星"), "最大的行星是木星吧")
