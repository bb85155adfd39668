"""The fit and the transform that all three autoencoders share."""

from dataclasses import fields
from typing import Any

import numpy as np
import pandas as pd
import torch
from sklearn.utils import check_array
from sklearn.utils.validation import check_is_fitted

from skground.autoencoders._encoding import Coder
from skground.autoencoders._lazy_rows import Table
from skground.autoencoders._modules import Network, as_tensor
from skground.autoencoders._scaling import InputScaler
from skground.autoencoders._settings import Settings
from skground.autoencoders._stages import Course
from skground.autoencoders._targets import Feed
from skground.base import ViewsTransformer
from skground.utils._labels import UNLABELLED, as_labels
from skground.views import View, Views, index_words, pool_by_word


class BaseAutoencoder(ViewsTransformer):
    """A subclass turns its parameters into ``Settings``; this class does the rest."""

    random_state: Any

    def _settings(self, names: list[str]) -> Settings:
        raise NotImplementedError

    def _shared_settings(self, **particular: Any) -> Settings:
        params = self.get_params(deep=False)
        shared = {each.name: params[each.name] for each in fields(Settings) if each.name in params}
        return Settings(**shared | particular)

    def _train(self, views: Views, y: Any, labels: np.ndarray) -> None:
        settings = self._settings(views.names)
        if not settings.reconstruction_weight and not (settings.label_weight and labels.max() > 0):
            raise ValueError("reconstruction_weight=0 needs label_weight > 0 and two classes in y.")
        rng = _generator(self.random_state)
        # A view that is always masked in training can never inform a code.
        self.sources_ = [name for name in views.names if settings.code_masks.get(name) != 1]
        self.scalers_ = {
            name: InputScaler(
                settings.scale, fill=bool(settings.layers[name]) or not settings.is_joint
            ).fit(name, view)
            for name, view in views.items()
        }
        words = _word_numbers(views, labels)
        feeds = {
            name: Feed(
                _scaled_table(view, self.scalers_[name], settings.device),
                view.index,
                words,
                settings.mask,
                settings.centroids,
            )
            for name, view in views.items()
        }
        held_out = np.zeros(len(views), dtype=bool)
        if settings.early_stopping:
            n_held_out = max(1, int(settings.validation_fraction * len(views)))
            held_out[rng.choice(len(views), n_held_out, replace=False)] = True

        def current_vectors(network: Network) -> pd.DataFrame:
            if views.words is None and y is None:
                raise ValueError("Word vectors need words: index X by word, or pass them as y.")
            names = pd.Index(as_labels(y).ravel()) if views.words is None else views.words
            coder = Coder(Network.from_state(network.to_state()), self.scalers_, self.sources_)
            rows = coder.informed(views) & names.notna()
            return pool_by_word(coder.encode(views)[rows], names[rows])

        course = Course(settings, labels, held_out, rng, current_vectors)
        with torch.enable_grad():
            self.network_ = course.train(feeds).to_state()
        self.history_ = course.history

    def _coder(self, sources: list[str] | None = None) -> Coder:
        return Coder(Network.from_state(self.network_), self.scalers_, sources or self.sources_)

    def _encode(self, views: Views) -> np.ndarray:
        coder = self._coder()
        codes = coder.encode(views)
        if not (informed := coder.informed(views)).all():
            codes[~informed] = np.nan
        return codes

    def _decode(self, name: str, codes: Any) -> Any:
        check_is_fitted(self)
        matrix = check_array(codes, dtype=np.float32, ensure_all_finite="allow-nan")
        if matrix.shape[1] != self.n_features_out_:
            raise ValueError(
                f"The codes have {matrix.shape[1]} columns, not {self.n_features_out_}."
            )
        return self._named(name, self._coder().decode(name, matrix), index_words(codes))

    def _named(self, name: str, rows: np.ndarray, words: pd.Index | None) -> Any:
        """A view's rows, as a DataFrame if they have words or their columns have names."""
        columns = self.view_columns_[name]
        if words is None and columns is None:
            return rows
        return pd.DataFrame(rows, words, columns, copy=False)


def _generator(random_state: Any) -> np.random.Generator:
    if isinstance(random_state, np.random.RandomState):
        random_state = random_state.randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(f"random_state={random_state!r} is no seed or generator.") from error


def _scaled_table(view: View, scaler: InputScaler, device: torch.device) -> Table:
    def read(rows: torch.Tensor) -> torch.Tensor:
        return as_tensor(scaler.transform(view.read(rows.cpu().numpy()))).to(device)

    return Table(read, view.n_distinct, view.width, device).cached()


def _word_numbers(views: Views, labels: np.ndarray) -> np.ndarray:
    """A number for each row's word. Without words, rows with one label and one text share one."""
    if views.words is not None:
        return pd.factorize(views.words)[0]
    texts = views[views.names[0]].index if len(views.names) > 1 else np.full(len(views), -1)
    keys = (labels + 1) * (len(views) + 1) + texts + 1
    is_anonymous = (labels == UNLABELLED) & (texts < 0)
    return pd.factorize(np.where(is_anonymous, -1 - np.arange(len(views)), keys))[0]
