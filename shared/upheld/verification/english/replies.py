"""Words that make a whole short reply without sharing any with the evidence."""

from upheld.verification.english.words import STOPWORDS, vocabulary

VERDICTS = vocabulary(
    """afraid agreed allowed almost always anytime apparently can cannot correct definitely depends do does either
    exactly false fine impossible incorrect indeed likely maybe nah negative neither never no nobody none nope not
    nothing nowhere partly perhaps possible possibly probably right sadly sometimes t true unclear unknown unlikely
    usually wrong yeah yep yes yup"""
)
OF_A_SENTENCE = STOPWORDS - vocabulary("a an and at by for in of on or the to")
"""With one of these, a few words are more than a name or a phrase, and the model can judge them."""
OPENERS = vocabulary(
    """absolutely ah alright answer awesome brilliant careful certainly checking cheers choice congratulations cool
    course dear done easy excellent fair fantastic gladly good got gotcha great greetings hello here hey hi hmm i
    let lovely me moment nice noted oh ok okay oops overview perfect please point problem question quick ready sense
    set short simple sorry sorted sounds step success summary sure thank thanks ugh understood update we welcome well
    wonderful worries wow you your"""
)
