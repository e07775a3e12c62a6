"""What a language model is shown of a piece.

The style memory's texts are other people's writing, so they are never shown: none of their words can reach a rewrite.
"""

from collections.abc import Sequence

import numpy as np

from .card import NEIGHBOUR_SLOT, SLOT, Voice
from .style.encoders import Encoder, distances
from .style.memory import Vectors

_TASK = (
    "Restate the text in plain, whole sentences. Change its shape and its small words. "
    "Keep every claim, hedge, term, number, pronoun and [TAG]. Add nothing."
)
_CUE = "Restate: "
# The examples keep every clause and every term. Freer ones teach a small model to summarise and invent.
_EXAMPLES = {
    "So tired after work that I just crashed on the couch, did not even eat dinner.": (
        "I was very tired after work, so I fell asleep on the couch and did not even eat dinner."
    ),
    "Although the committee had promised [NAME_1] a decision within 30 days, nothing has been heard since.": (
        "The committee had promised a decision to [NAME_1] within 30 days, but nothing has been heard after that."
    ),
    "Why on earth do you keep buying these things? We all know they are way overpriced.": (
        "We all know that these things are very overpriced, so why do you continue to buy them?"
    ),
    "It was, I reckon, the rapid growth of cities like [LOCATION_1] which made his plan fail.": (
        "I think that his plan failed because cities such as [LOCATION_1] grew rapidly."
    ),
}
_TURNS = [turn for source, answer in _EXAMPLES.items() for turn in (("user", _CUE + source), ("assistant", answer))]

# For a chat model. One that translates text into text has learnt its task, and needs only the piece.
CHAT_VOICE = Voice((("system", _TASK), *_TURNS, ("user", _CUE + SLOT)), tuple(_EXAMPLES.values()))
BARE_VOICE = Voice((("user", NEIGHBOUR_SLOT), ("user", SLOT)), CHAT_VOICE.examples)


def choose_voice(voices: Sequence[Voice], encoder: Encoder, author: Vectors, reference: Vectors) -> Voice:
    """Of an adapter's voices, the one that is nearest to the reference style and farthest from the author's."""
    styles = encoder.encode([" ".join(voice.examples) for voice in voices])
    to_reference, to_author = distances(np.stack([reference, author]), styles)
    return voices[int(np.argmin(to_reference - to_author))]
