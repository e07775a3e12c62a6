"""Hides a text's personal data, then rewrites it piece by piece so that its style is no longer the author's."""

import os
import secrets
from collections import Counter
from collections.abc import Collection, Sequence
from itertools import starmap

import numpy as np

from ..detect.finder import check_text
from ..disclosure import Result
from ..errors import InputError, ReticentError
from ..guard import Guard
from ..languages.identify import is_not_english
from ..policy.meaning import embed
from ..vault.vault import Vault
from .card import memory_of, read_card
from .characters import clean_characters
from .checker import Checker
from .draft import Draft, Order, ProgressCallback
from .engines import Engine, check_engine, default_model, load_local_engine
from .engines.base import Dialogue, hold_dialogues
from .engines.endpoint import EndpointEngine
from .fitting import by_rules
from .nli import Nli
from .prompt import CHAT_VOICE, choose_voice
from .result import Rewrite, Scores
from .rewards import OwnWriting, Reward
from .risk import Risk, attribute_risk
from .search import EFFORTS, PieceResult, Search
from .style.encoders import Encoder, distances, load_encoder, unit, windows
from .style.memory import StyleMemory
from .style.stylometry import StylometricEncoder

_LAST_PIECES = 12
_SIMILARITY_WINDOW = 170  # words that fit MiniLM at once


class Rewriter:
    """Loads its models when it is made, and is then safe to share between threads.

    model: a GGUF file, a model folder or a hub id; with `endpoint`, the name that the server knows it by.
    engine: "auto", "onnx", "llama.cpp", "transformers", or an object with the `generate` method of `Engine`.
    endpoint: the URL of an OpenAI-compatible server. One on another machine needs `allow_remote`.
    effort: "rules", "quick", "balanced" or "thorough".
    memory, encoder: the crowd to blend into, and the style encoder that it was built with.
    mine: the user's past writing, to move away from.
    strict: raise an error instead of returning a text of which some piece was not rewritten.
    """

    def __init__(
        self,
        model: str | os.PathLike[str] | None = None,
        *,
        engine: str | Engine | None = None,
        endpoint: str | None = None,
        allow_remote: bool = False,
        timeout: float = 120,
        threads: int | None = None,
        effort: str = "balanced",
        memory: str | os.PathLike[str] | StyleMemory | None = None,
        encoder: str | Encoder = StylometricEncoder.name,
        mine: Sequence[str] = (),
        strict: bool = False,
        seed: int | None = None,
        guard: Guard | None = None,
    ) -> None:
        if effort not in EFFORTS:
            raise InputError(f"unknown effort '{effort}'; choose from {', '.join(EFFORTS)}")
        if isinstance(engine, str):
            check_engine(engine)
        if engine is not None and endpoint is not None:
            raise InputError("give an engine or an endpoint, not both")
        if not timeout > 0 or (threads is not None and threads < 1):
            raise InputError("the timeout and the number of threads must be more than 0")
        if isinstance(mine, str) or not all(isinstance(text, str) and text.strip() for text in mine):
            raise InputError("mine must be a list of texts, none of them empty")
        self._effort, self._strict, self._seed, self._guard = EFFORTS[effort], strict, seed, guard or Guard()
        self._encoder = load_encoder(encoder) if isinstance(encoder, str) else encoder
        if model is None and endpoint is None and (engine is None or isinstance(engine, str)):
            model = default_model(engine)
        adapter = model if endpoint is None else None  # A trained adapter brings its own prompt and memory.
        card = read_card(adapter)
        self._voices = card.voices if card else (CHAT_VOICE,)
        self._memory = _load_memory(memory or memory_of(adapter, self._encoder.name), self._encoder)
        self._own = OwnWriting.of(mine, self._encoder) if mine else None
        self._engine: Engine | None = None
        self._checker: Checker | None = None
        self._nli: Nli | None = None
        if not self._effort.tries:
            return
        name = None if model is None else os.fspath(model)
        if endpoint is not None:
            self._engine = EndpointEngine(endpoint, name, allow_remote=allow_remote, timeout=timeout)
        elif engine is None or isinstance(engine, str):
            self._engine = load_local_engine(engine, name, threads)
        else:
            self._engine = engine
        self._checker = Checker(threads=threads)

    @property
    def uses_model(self) -> bool:
        """False at the rules effort."""
        return self._engine is not None

    def rewrite(
        self,
        text: str,
        *,
        keep: Collection[str] = (),
        redaction: str = "placeholder",
        vault: Vault | None = None,
        progress: ProgressCallback | None = None,
    ) -> Rewrite:
        """Hide everything personal but the types and values in `keep`, and rewrite the rest."""
        check_text(text)
        text = clean_characters(text)
        keep = [clean_characters(item) for item in ([keep] if isinstance(keep, str) else keep)]
        types, values = [], []
        for item in filter(str.strip, keep):
            names = [name.strip() for name in item.split(",")]  # as in --allow DATE,LOCATION
            if all(name in self._guard.settings.known_types for name in names):
                types += names
            else:
                values.append(item)
        minimized = self._guard.minimize(text, vault=vault, allow=types, never_hide=values, redaction=redaction)
        return self.rewrite_minimized(text, minimized, keep=values, progress=progress)

    def rewrite_minimized(
        self, original: str, minimized: Result, *, keep: Collection[str] = (), progress: ProgressCallback | None = None
    ) -> Rewrite:
        """Rewrite the result of `Guard.minimize(original)`. What it shared and its stand-ins stay letter for letter."""
        draft = Draft(Order(original, minimized, keep, progress))
        self._rewrite_pieces([draft])
        return self._finish(draft)

    def rewrite_together(self, orders: Sequence[Order]) -> list[Rewrite | InputError]:
        """As `rewrite_minimized` for each, but the model takes pieces of several texts at once.

        A text that cannot be rewritten at all has its error in its place, and costs the others nothing.
        """
        drafts: list[Draft | InputError] = []
        for order in orders:
            try:
                drafts.append(Draft(order))
            except InputError as error:
                drafts.append(error)
        self._rewrite_pieces([draft for draft in drafts if isinstance(draft, Draft)])
        return [self._finish(draft) if isinstance(draft, Draft) else draft for draft in drafts]

    def reword_piece(
        self, order: Order, before: str, rejected: Collection[str], attempt: int
    ) -> tuple[str, float] | None:
        """Another wording for one piece, with its entailment. None if no new one passes the checks.

        `before` is the piece as `Rewrite.pairs` has it. `attempt` counts from 1, so that a fixed seed draws anew.
        """
        draft = Draft(order)
        unmask = draft.masks.unmask
        piece = next((piece for piece in draft.pieces if unmask(piece.text) == before), None)
        if piece is None:
            raise InputError("the text has changed since it was rewritten, so rewrite all of it again")
        search = self._search(draft.source, attempt)
        if not (search and self._engine) or is_not_english(piece.text):
            return None
        results = []

        def settle() -> Dialogue:
            results.append((yield from search.run(piece, lambda candidate: unmask(candidate) in rejected)))

        hold_dialogues(self._engine, [settle()])
        (result,) = results
        return None if result.entailment is None else (unmask(result.text), result.entailment)

    def attribute_risk(self, text: str, *, by_sentence: bool = False) -> Risk:
        """How much an NLI model infers from `text` about its author's health, politics, age and so on."""
        self._nli = self._nli or Nli()
        return attribute_risk(text, self._nli, by_sentence=by_sentence)

    def _rewrite_pieces(self, drafts: Sequence[Draft]) -> None:
        """Fills in each draft's results."""
        waiting: list[tuple[Draft, int, Search | None]] = []
        for draft in drafts:
            search = self._search(draft.source)
            waiting += [(draft, at, search) for at in range(len(draft.pieces))]
            draft.report_progress()
        if hasattr(self._engine, "interleave"):  # A long piece that starts last would finish alone.
            last = waiting[-_LAST_PIECES:]
            waiting[-_LAST_PIECES:] = sorted(last, key=lambda item: -len(item[0].pieces[item[1]].text))
        dialogues = starmap(self._settle, waiting)
        if self._engine:
            hold_dialogues(self._engine, dialogues)
        else:
            for dialogue in dialogues:
                next(dialogue, None)

    def _settle(self, draft: Draft, at: int, search: Search | None) -> Dialogue:
        piece = draft.pieces[at]
        if is_not_english(piece.text):  # English rules would mangle it.
            draft.results[at] = PieceResult(piece.text, None, Counter(["was not in English"]))
        else:
            draft.results[at] = (yield from search.run(piece)) if search else PieceResult(by_rules(piece))
        if self._strict and search and draft.results[at].entailment is None:
            advice = "Reword it yourself, or try more effort or another seed"
            raise ReticentError(f"piece {draft.fallback_cause(at)}. {advice}")
        draft.report_progress()

    def _finish(self, draft: Draft) -> Rewrite:
        pairs, layout = draft.pairs(), draft.layout()
        if self._strict and draft.quotations and not pairs:
            raise ReticentError("the whole text is a quotation, which stays word for word. If it is yours, unquote it")
        about_pieces = []
        if self.uses_model:
            about_pieces = list(draft.fallback_warnings())
        elif pairs:
            changed = any(before != after for before, after in pairs)
            if self._strict and not changed:
                raise ReticentError("the rules found nothing to change, so the text would be in your own words")
            what = (
                "Only case, punctuation, spelling and fillers were changed" if changed else "The rules changed nothing"
            )
            about_pieces = [f"{what}: the text is still in your own words."]
        text = layout[0] + "".join(after + gap for (_, after), gap in zip(pairs, layout[1:], strict=True))
        entailments = tuple(draft.results[at].entailment for at in range(len(pairs)))
        scores = self._score(draft, " ".join(after for _, after in pairs), entailments)
        warnings = tuple(draft.warnings(about_pieces))
        return Rewrite(text, warnings, scores, draft.order.minimized.vault, pairs, entailments, layout)

    def _search(self, source: str, attempt: int = 0) -> Search | None:
        """Ask the memory which style this author should take on, and pick the voice that is nearest to it."""
        if self._engine is None or self._checker is None:
            return None
        author = self._encoder.encode([source])[0]
        seed = secrets.randbits(63) if self._seed is None else self._seed + attempt
        reference = self._memory.centroids[self._memory.reference(author, np.random.default_rng(abs(seed)))]
        voice = choose_voice(self._voices, self._encoder, author, reference)
        is_outlier = self._memory.standing(author).is_outlier
        reward = Reward(self._encoder, self._memory, author, reference, is_outlier, self._own)
        return Search(self._checker, voice, reward, self._effort, seed)

    def _score(self, draft: Draft, rewritten: str, entailments: Sequence[float | None]) -> Scores:
        vectors = self._encoder.encode([draft.source, rewritten])
        passed = [entailment for entailment in entailments if entailment is not None]
        return Scores(
            style_distance=max(0.0, float(distances(vectors, vectors)[0, 1])),
            was_outlier=self._memory.standing(vectors[0]).is_outlier,
            is_outlier=self._memory.standing(vectors[1]).is_outlier,
            similarity=min(1.0, similarity(draft.source, rewritten)),
            entailment=min(passed, default=None),
            pieces=len(entailments),
            fallbacks=len(entailments) - len(passed),
            quotations=len(draft.quotations),
        )


def similarity(first: str, second: str) -> float:
    """The MiniLM cosine of two texts of any length. It does not notice a flipped claim."""
    vectors = [
        unit(np.mean([embed(part) for part in windows(text, _SIMILARITY_WINDOW)], axis=0)) for text in (first, second)
    ]
    return float(vectors[0] @ vectors[1])


def _load_memory(memory: str | os.PathLike[str] | StyleMemory | None, encoder: Encoder) -> StyleMemory:
    if memory is None:
        memory = StyleMemory.load()
        if encoder.name != memory.encoder_name:  # Its reference texts are a crowd for any encoder.
            memory = StyleMemory.build(list(dict.fromkeys(memory.texts)), encoder)
    elif not isinstance(memory, StyleMemory):
        memory = StyleMemory.load(memory)
    memory.require_encoder(encoder)
    return memory
