"""The choice of the inputs that are the channels of a spectrum."""

from svr_lab.gui.widgets.choice import Choice, with_auto
from svr_lab.gui.widgets.ends_picker import EndsPicker

NONE, RANGE = "none", "range"
WAYS = {NONE: "No spectrum", RANGE: "These inputs…"}


class ChannelPicker(EndsPicker):
    """`edited` carries the channels' names, which are none for no spectrum, or None for auto."""

    def __init__(self) -> None:
        self.ends = (Choice("First channel", "The first channel"), Choice("Last channel", "The last channel"))
        tip = "Ordered channels are corrected for scatter and fitted as one spectrum"
        super().__init__(Choice("Spectrum", tip), *self.ends)
        self._names: tuple[str, ...] = ()
        self._found: tuple[str, ...] = ()
        self.choice.edited.connect(self._choose)
        for end in self.ends:
            end.setMinimumContentsLength(4)
            end.edited.connect(self._set_ends)

    def set_value(
        self, names: tuple[str, ...], given: tuple[str, ...] | None, found: tuple[str, ...], chosen: str
    ) -> None:
        """Without a signal. Among these `names`, the last fit `found` some channels, which `chosen` puts in words."""
        offered = set(names)
        self._names, self._found = names, tuple(name for name in found if name in offered)
        channels = [name for name in given or () if name in offered]
        self.choice.set_options(with_auto(WAYS, chosen if given is None else ""))
        self.choice.set_value(None if given is None else RANGE if channels else NONE)
        self.fields.setVisible(bool(channels))
        for end, name in zip(self.ends, channels[:1] + channels[-1:], strict=False):
            end.set_options({name: name for name in names})
            end.set_value(name)

    def _choose(self, way: str | None) -> None:
        self.edited.emit(None if way is None else () if way == NONE else self._found or self._names)

    def _set_ends(self) -> None:
        first, last = sorted(end.currentIndex() for end in self.ends)
        self.edited.emit(self._names[first : last + 1])
