from dataclasses import replace

from upheld import Case
from upheld.verification.checks import read_case
from upheld.verification.looks import examine

PARTS = ["bells", "brackets", "cables", "chains", "forks", "lamps", "pedals", "saddles", "spokes", "tyres", "wheels"]
SOURCE = " ".join(
    [
        "Repairs are finished in 6 to 8 working days.",
        *(f"The workshop on the ground floor keeps a good many spare {part} for customers." for part in PARTS),
    ]
)


class Watched:
    def __init__(self, scorer, longest=10_000):
        self.fingerprint, self.scorer, self.longest, self.asked = scorer.fingerprint, scorer, longest, []

    def score(self, pairs):
        self.asked += pairs
        return [self.scorer.score([pair])[0] if len(pair.premise) <= self.longest else None for pair in pairs]


def look_at(answer, scorer):
    [check] = read_case(Case.parse({"answer": answer, "sources": [SOURCE]}))
    return examine([(check, check.selections[0])], scorer)[0]


def test_a_plain_claim_costs_one_look_by_the_small_model(verifier):
    scorer = Watched(verifier.scorer)

    assert look_at("Repairs take 6 to 8 working days.", scorer).first is None
    assert [pair.hard for pair in scorer.asked] == [False]


def test_a_doubted_claim_gets_the_large_model_and_what_evidence_fits(verifier):
    answer, roomy = f"The workshop keeps no {', '.join(PARTS)}.", Watched(verifier.scorer)
    look_at(answer, roomy)
    first, wider = roomy.asked
    tight = Watched(verifier.scorer, longest=len(first.premise))

    look = look_at(answer, tight)

    assert (wider.hard, len(wider.premise) > len(first.premise)) == (True, True)
    assert tight.asked == [first, wider, first._replace(hard=True)]
    assert min(look.first.fault, look.score.fault) > 0.5


def test_a_claim_that_the_small_model_is_sure_of_can_still_reach_the_large_one(verifier):
    look = look_at("At Brightwell, repairs take 6 to 8 working days.", verifier.scorer)
    sure = look._replace(score=replace(look.score, entailment=0.99, contradiction=0.01, neutral=0.0), first=None)

    assert sure.deserves_another()
