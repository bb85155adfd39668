"""The base of the steps whose parameters are named after views."""

from typing import Any, Self

from sklearn.base import BaseEstimator

from skground.views import Views


class ByView(BaseEstimator):
    """Takes any name as a parameter, in the constructor and in ``set_params``."""

    _other_names: list[str]

    def _name_others(self, others: dict[str, Any]) -> None:
        for name in others:
            if hasattr(type(self), name) or "__" in name or "_" in (name[0], name[-1]):
                raise ValueError(f"A view of {type(self).__name__} cannot be called {name!r}.")
        self._other_names = [*vars(self).get("_other_names", ()), *others]
        self.__dict__.update(others)

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """The setting for each view and, if ``deep``, the parameters of those that have any."""
        params = super().get_params(deep)
        for name in self._other_names:
            params[name] = step = getattr(self, name)
            if deep and hasattr(step, "get_params"):
                params |= {f"{name}__{key}": value for key, value in step.get_params().items()}
        return params

    def set_params(self, **params: Any) -> Self:
        """Set parameters. A new name is that of a further view."""
        known = self.get_params(deep=False)
        self._name_others({k: v for k, v in params.items() if k not in known and "__" not in k})
        return super().set_params(**params)

    def set_output(self, *, transform: str | None = None) -> Self:
        """Change nothing: the output is always ``Views``. This lets a pipeline set its own."""
        return self

    def _transform_others(self, X: Any, without: str) -> Views:
        """Like ``transform``, for an input in which one view may be anything, or not there."""
        raise NotImplementedError

    def _invert_view(self, name: str, rows: Any) -> Any:
        """Undo this step for the rows of one view."""
        raise NotImplementedError

    def _invert_views(self, names: list[str], X: tuple[Any, ...]) -> tuple[Any, ...]:
        if not isinstance(X, tuple | list) or len(X) != len(names):
            raise ValueError(f"Expected a tuple with a matrix for each of the views {names}.")
        return tuple(map(self._invert_view, names, X, strict=True))
