"""The fit that all three autoencoders share: scale, pretrain each layer, then fine-tune."""

from copy import deepcopy
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
import pandas as pd
import torch
from sklearn.utils import check_random_state
from skorch.helper import predefined_split
from torch.nn.functional import normalize

from skground.autoencoders import callbacks as hooks
from skground.autoencoders._batches import Batches, TrainingSet
from skground.autoencoders._encoding import FittedAutoencoder
from skground.autoencoders._lazy_rows import LazyRows
from skground.autoencoders._modules import (
    Autoencoder,
    JointLayer,
    Loss,
    TiedLayer,
    ViewStack,
    random_joint_parts,
    random_layer,
    weight_decays,
)
from skground.autoencoders._net import StageNet
from skground.autoencoders._scaling import InputScaler
from skground.autoencoders._targets import TrainingView, centroid_groups, with_neighbours
from skground.checks import check_choice, check_count, check_number
from skground.scaling import Scale, fit_scalers
from skground.utils import PRECISIONS, choose_precision, usable_device
from skground.utils._labels import as_labels
from skground.views import Views, pool_by_word

Widths = dict[str, tuple[int, ...]]

_AUTO_STEPS = 200
# With fewer, converting costs more time than the products gain.
_MIN_WEIGHTS_FOR_BFLOAT16 = 50_000


@dataclass(eq=False, repr=False, kw_only=True)
class BaseAutoencoder(FittedAutoencoder):
    """The fields are the parameters that all share; ``BimodalSAE`` describes them.

    A subclass adds its own, and says which layers each view has.
    """

    mask: float = 0.1
    weight_penalty: float = 0.0
    batch_size: int = 128
    learning_rate: float = 1e-3
    scale: Scale = True
    warm_start: bool = False
    early_stopping: bool = False
    validation_fraction: float = 0.1
    patience: int = 5
    callbacks: list[Any] | None = None
    device: str = "cpu"
    precision: str = "auto"
    verbose: int = 0
    random_state: Any = None

    def _check_params(self) -> None:
        check_number("mask", self.mask, high=1)
        if self.mask == 1:
            raise ValueError("mask must be below 1: a layer would see nothing.")
        check_number("weight_penalty", self.weight_penalty)
        check_count("batch_size", self.batch_size)
        check_number("learning_rate", self.learning_rate, strict=True)
        check_choice("warm_start", self.warm_start, (True, False))
        check_choice("early_stopping", self.early_stopping, (True, False))
        check_number("validation_fraction", self.validation_fraction, high=1, strict=True)
        check_count("patience", self.patience)
        hooks.check_callbacks(self.callbacks, self.early_stopping)
        usable_device(self.device)
        check_choice("precision", self.precision, PRECISIONS)
        if not isinstance(self.verbose, bool | np.bool_):
            check_count("verbose", self.verbose, minimum=0)

    def _layer_widths(self, names: list[str]) -> Widths:
        """For each view, the widths of its own layers."""
        raise NotImplementedError

    def _joint_masks(self, names: list[str]) -> dict[str, float]:
        """For each view, the share of its code that is masked below the joint layer."""
        return {}

    def _view_factors(self, names: list[str]) -> dict[str, float]:
        """For each view, how much it counts; at most 1."""
        return dict.fromkeys(names, 1.0)

    @torch.inference_mode(False)
    @torch.enable_grad()
    def _train(self, views: Views, y: Any, labels: np.ndarray) -> None:
        self._check_params()
        if not self.reconstruction_weight and not (self.label_weight and labels.max() > 0):
            raise ValueError("reconstruction_weight=0 needs label_weight > 0 and two classes in y.")
        factors = self._view_factors(views.names)
        # The order of the user's keywords must not change the model.
        names = sorted(views.names, key=lambda name: (name != "text", name != "visual", name))
        views = views.derive({name: views[name] for name in names}, views.words)
        widths, masks = self._layer_widths(names), self._joint_masks(names)
        # A view that is always masked in training can never inform a code.
        self.sources_ = [name for name in names if masks.get(name) != 1 and factors[name]]
        if not self.sources_:
            raise ValueError(
                f"Each of the views {names} has a mask of 1 or a weight of 0: the model would see "
                "nothing."
            )
        if self.warm_start and hasattr(self, "network_"):
            data = self._training_set(views, y, labels, factors)
            network = self._resume(widths, masks, data)
            self._finetune(network, data, self.finetune_epochs or self.pretrain_epochs)
        else:
            self.history_: dict[str, list[dict[str, Any]]] = {}
            self.scalers_ = {
                name: InputScaler().fit(name, views[name], scaler, fill=bool(widths[name]))
                for name, scaler in fit_scalers(views, self.scale, damp_counts=True).items()
            }
            data = self._training_set(views, y, labels, factors)
            network = self._pretrain(widths, masks, data)
            self._finetune(network, data, self.finetune_epochs)
        self._adopt(network, views)

    def _adopt(self, network: Autoencoder, views: Views) -> None:
        """Make this network the fitted one."""
        self.network_, self.mixer_ = network.to_state(), None

    def _training_set(
        self, views: Views, y: Any, labels: np.ndarray, factors: dict[str, float]
    ) -> TrainingSet:
        rng, device = _generator(self.random_state), usable_device(self.device)
        words, scaled = centroid_groups(views, labels), {}
        for name, view in views.items():
            table = LazyRows.of_view(view, self.scalers_[name].transform, device).cached()
            scaled[name] = TrainingView(
                table, view.index, words, self.mask, self.centroids, factors[name]
            )
        held_out = np.zeros(len(views), dtype=bool)
        if self.early_stopping:
            n_held_out = max(1, int(self.validation_fraction * len(views)))
            held_out[rng.choice(len(views), n_held_out, replace=False)] = True
        noise = torch.Generator(device).manual_seed(int(rng.integers(2**63)))
        embed = partial(self._current_vectors, views, y)
        rows = np.arange(len(views))
        return TrainingSet(scaled, rows, views.word_numbers(), labels, held_out, rng, noise, embed)

    def _pretrain(self, widths: Widths, masks: dict[str, float], data: TrainingSet) -> Autoencoder:
        """New weights, with each view's layers and then any joint layer trained in turn."""
        stacks, codes = {}, dict(data.views)
        for name in filter(widths.get, widths):
            stacks[name], codes[name] = self._pretrain_layers(name, widths[name], data)
        if len(codes) == 1:
            return Autoencoder(stacks)
        return Autoencoder(stacks, self._pretrain_joint_layer(stacks, codes, masks, data))

    def _resume(self, widths: Widths, masks: dict[str, float], data: TrainingSet) -> Autoencoder:
        """A copy of the fitted network, so that a fit that fails leaves that as it was."""
        network = Autoencoder.from_state(deepcopy(self.network_))
        joint = network.joint_layer
        for name, view in self.network_.items():
            fitted = tuple(len(layer["bias"]) for layer in view["layers"])
            if fitted != (wanted := widths[name] + (() if joint is None else (self.n_components,))):
                raise ValueError(
                    f"warm_start cannot change the widths above view {name!r} from {fitted} to "
                    f"{wanted}. Set warm_start=False to fit afresh."
                )
        if joint is not None:
            joint.gain, joint.masks, joint.noise = float(self.gain), masks, data.noise
            joint.factors = data.factors
        return network.to(data.device)

    def _pretrain_layers(
        self, name: str, widths: tuple[int, ...], data: TrainingSet
    ) -> tuple[ViewStack, TrainingView]:
        """Train each of a view's layers on the codes below it. Give them, and their top codes."""
        view, layers, is_alone = data.views[name], [], len(data.views) == 1
        for depth, width in enumerate(widths, start=1):
            layers.append(layer := TiedLayer(**random_layer(view.rows.width, width, data.rng)))
            stage = f"layer {depth}" if is_alone else f"{name} layer {depth}"
            is_top = is_alone and depth == len(widths)
            whole = Autoencoder({name: ViewStack(layers)}) if is_top else None
            network = Autoencoder({name: ViewStack([layer], first=depth)}).to(data.device)
            self._run_stage(stage, network, replace(data, views={name: view}), whole)
            if not is_top:
                view = replace(view, rows=view.rows.map(layer, width).cached())
        if is_alone:
            return ViewStack(layers), view
        total = sum(float(block.norm(dim=1).sum()) for _, block in view.rows.blocks())
        unit_codes = view.rows.map(normalize, view.rows.width).cached()
        return ViewStack(layers, total / view.rows.n_rows), replace(view, rows=unit_codes)

    def _pretrain_joint_layer(
        self,
        stacks: dict[str, ViewStack],
        codes: dict[str, TrainingView],
        masks: dict[str, float],
        data: TrainingSet,
    ) -> JointLayer:
        widths = {name: view.rows.width for name, view in codes.items()}
        parts = random_joint_parts(widths, self.n_components, data.rng)
        layer = JointLayer(parts, float(self.gain), data.factors, masks, data.noise).to(data.device)
        clean = {name: replace(view, mask=0.0, centroids=False) for name, view in codes.items()}
        data = replace(data, views=clean)
        self._run_stage("joint layer", Autoencoder({}, layer), data, Autoencoder(stacks, layer))
        return layer

    def _finetune(self, network: Autoencoder, data: TrainingSet, epochs: Any) -> None:
        if epochs == 0:
            return
        views = data.views
        if network.joint_layer is not None:  # Its own masks are the only noise.
            views = {name: replace(view, mask=0.0) for name, view in views.items()}
            if self.neighbour_weight and self.reconstruction_weight:
                views = with_neighbours(views, self.n_neighbours, self.neighbour_weight, data.rng)
        softmax_shape = data.labels.max() + 1, network.code_width
        loss = Loss(self.reconstruction_weight, self.label_weight, softmax_shape, data.device)
        data = replace(data, views=views)
        self._run_stage("fine-tuning", network, data, network, loss, epochs)

    def _run_stage(
        self,
        stage: str,
        network: Autoencoder,
        data: TrainingSet,
        whole: Autoencoder | None,
        loss: Loss | None = None,
        epochs: Any = None,
    ) -> None:
        """Run Adam on ``network``, which is a part of ``whole`` if word vectors exist yet."""
        if loss is None:
            loss, epochs = Loss(), self.pretrain_epochs
        if epochs == 0:
            return
        train, valid = data.split(needs_labels=bool(loss.label_weight))
        n_batches = -(-len(train) // self.batch_size)
        epochs = -(-_AUTO_STEPS // n_batches) if epochs == "auto" else epochs
        with hooks.Progress(enabled=bool(self.verbose)) as progress:
            patience = None if valid is None else self.patience
            callbacks = hooks.for_stage(self.callbacks, loss, epochs * n_batches, patience)
            net = StageNet(
                network,
                loss,
                optimizer=torch.optim.Adam,
                optimizer__fused=True,
                optimizer__param_groups=weight_decays(self.weight_penalty),
                lr=float(self.learning_rate),
                max_epochs=epochs,
                batch_size=self.batch_size,
                train_split=None if valid is None else predefined_split(valid),
                iterator_train=partial(Batches, training=True),
                iterator_valid=Batches,
                callbacks=[progress, *callbacks],
                callbacks__print_log=None,
                device=data.device,
                verbose=0,
            )
            net.stage, net.bfloat16 = stage, self._uses_bfloat16(network, data.device)
            net.word_vectors = None if whole is None else partial(data.embed, whole)
            earlier = self.history_.get(stage, [])
            records = [each | {"epoch": len(earlier) + each["epoch"]} for each in net.run(train)]
            self.history_ = self.history_ | {stage: earlier + records}

    def _uses_bfloat16(self, network: Autoencoder, device: torch.device) -> bool:
        n_weights = sum(map(torch.numel, network.parameters()))
        is_worth_it = self.precision != "auto" or n_weights >= _MIN_WEIGHTS_FOR_BFLOAT16
        return is_worth_it and choose_precision(self.precision, device) == "bfloat16"

    def _current_vectors(self, views: Views, y: Any, network: Autoencoder) -> pd.DataFrame:
        if views.words is None and y is None:
            raise ValueError("Word vectors need words: index X by word, or pass them as y.")
        words = pd.Index(as_labels(y).ravel()) if views.words is None else views.words
        self._adopt(network, views)
        rows = views.has_any(self.sources_) & words.notna()
        return pool_by_word(self._encode(views)[rows], words[rows])

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The parameters and, if ``deep``, each callback's as ``callbacks__<name>__<param>``."""
        return super().get_params(deep) | (hooks.nested_params(self.callbacks) if deep else {})

    def set_params(self, **params: Any) -> Self:
        """Set parameters; as in skorch, ``callbacks__<name>__<param>`` sets a callback's."""
        nested = {key: params.pop(key) for key in list(params) if key.startswith("callbacks__")}
        super().set_params(**params)
        if nested:
            self.callbacks = hooks.with_params(self.callbacks, nested)
        return self


def _generator(random_state: Any) -> np.random.Generator:
    if random_state is None or isinstance(random_state, np.random.RandomState):
        random_state = check_random_state(random_state).randint(2**31)
    try:
        return np.random.default_rng(random_state)
    except (TypeError, ValueError) as error:
        raise ValueError(f"random_state={random_state!r} is no seed or generator.") from error


def check_epochs(name: str, value: Any, minimum: int = 0) -> None:
    """Raise unless ``value`` is ``"auto"`` or a count."""
    if not (isinstance(value, str) and value == "auto"):
        check_count(f"{name}, if not 'auto',", value, minimum)


def layer_widths(name: str, widths: Any) -> tuple[int, ...]:
    """A parameter that lists the widths of layers, checked."""
    if not isinstance(widths, tuple | list | range) and np.ndim(widths) != 1:
        raise ValueError(f"{name} must be a tuple of widths, such as (700, 500), got {widths!r}.")
    for width in widths:
        check_count(f"Each of {name}", width)
    return tuple(map(int, widths))
