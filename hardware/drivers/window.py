"""An SLM that the PC sees as a screen (HDMI or DVI), driven through a full-screen GLFW window."""

import ctypes
import os
import timeit
from typing import Annotated, Any

import cv2
import glfw
import numpy as np
from pydantic import Field, NonNegativeInt, PositiveInt, validate_call

from hardware.errors import DeviceError, DisplayError, RigFileError
from hardware.rigfile import RigFile

_DITHER, _TEXTURE, _BYTE, _RGBA, _BGRA = 0x0BD0, 0x0DE1, 0x1401, 0x1908, 0x80E1
_NEAREST, _COLOUR_BIT, _READ_FRAMEBUFFER, _COLOUR_ATTACHMENT = 0x2600, 0x4000, 0x8CA8, 0x8CE0

_Bits = Annotated[int, Field(ge=0, le=8)]


class WindowSlm:
    @validate_call
    def __init__(
        self,
        rig: RigFile,
        screen: NonNegativeInt,
        allow_main_screen: bool = False,
        screen_size: tuple[PositiveInt, PositiveInt] | None = None,
        offset_px: tuple[NonNegativeInt, NonNegativeInt] | None = None,
        rgb_bits: tuple[_Bits, _Bits, _Bits] | None = None,
    ) -> None:
        """Screens count from 0, which is the main one.

        An SLM that is smaller than its screen has its top left pixel at `offset_px` of `screen_size`.
        One of more than 8 bits takes them, from the highest, in the top `rgb_bits` of red, green and blue.
        """
        width, height = panel_size = (rig.optics.width, rig.optics.height)
        self._size = screen_size or panel_size
        if self._size != panel_size and offset_px is None:
            raise RigFileError(
                "[slm] With screen_size, give offset_px: where the SLM starts, such as [0, 0]."
            )
        left, top = offset_px or (0, 0)
        if left + width > self._size[0] or top + height > self._size[1]:
            raise RigFileError(
                f"[slm] An SLM of {width} × {height} at offset_px = [{left}, {top}] does not fit a "
                f"screen_size of {self._size[0]} × {self._size[1]}."
            )
        self._panel = np.s_[top : top + height, left : left + width]
        self._colours = _colours(rgb_bits) if rgb_bits else None
        glfw.ERROR_REPORTING = "raise"
        glfw.init()
        try:
            self._open(self._find(screen, allow_main_screen))
        except BaseException:
            glfw.terminate()
            raise

    def _find(self, screen: int, allow_main_screen: bool) -> Any:
        screens = _screens()
        found = "; ".join(f"{n}: {name}, {w} × {h}" for n, (name, (w, h), _) in enumerate(screens))
        if screen >= len(screens):
            raise DeviceError(f"There is no screen {screen}. Is the SLM on? The screens are {found}.")
        if screen == 0 and not allow_main_screen:
            raise DeviceError(
                f"Screen 0 holds the desktop. The screens are {found}. If the SLM is this PC's only screen, "
                "set allow_main_screen = true."
            )
        if screens[screen][1] != self._size:
            size = " × ".join(map(str, self._size))
            raise DeviceError(
                f"Screen {screen} is not {size}, and a phase is never scaled. The screens are {found}. For "
                "an SLM that is smaller than its screen, give screen_size and offset_px."
            )
        return glfw.get_monitors()[screen]

    def _open(self, monitor: Any) -> None:
        glfw.window_hint(glfw.AUTO_ICONIFY, False)
        glfw.window_hint(glfw.CENTER_CURSOR, False)
        self._refresh_hz = glfw.get_video_mode(monitor).refresh_rate
        glfw.window_hint(glfw.REFRESH_RATE, self._refresh_hz)
        # Wayland tells no window where it is, and enlarges one on a screen that has a scale.
        is_wayland = glfw.get_platform() == glfw.PLATFORM_WAYLAND
        if is_wayland and glfw.get_monitor_content_scale(monitor) != (1, 1):
            raise DeviceError("A phase is never scaled. Set the scale of the SLM's screen to 100%.")
        self._window = glfw.create_window(*self._size, "Hololab SLM", monitor, None)
        glfw.set_input_mode(self._window, glfw.CURSOR, glfw.CURSOR_HIDDEN)
        glfw.make_context_current(self._window)
        glfw.swap_interval(1)
        _gl("glDisable", _DITHER)
        self._make_texture()
        self._screens = _screens()
        self._place = None if is_wayland else glfw.get_monitor_pos(monitor)
        self._grey = np.zeros(self._size[::-1], np.uint8)
        glfw.set_window_refresh_callback(self._window, lambda _: self._draw())
        self.verify()

    def _make_texture(self) -> None:
        """Frames are copied to the window from a texture of its own format, which any driver does quickly."""
        if not glfw.get_proc_address("glBlitFramebuffer"):
            raise DeviceError("The SLM's window needs OpenGL 3.0. Install the graphics card's own driver.")
        width, height = self._size
        self._pixels = np.zeros((height, width, 4), np.uint8)
        texture, framebuffer = np.zeros((2, 1), np.uint32)
        _gl("glGenTextures", 1, texture)
        _gl("glBindTexture", _TEXTURE, int(texture[0]))
        _gl("glTexImage2D", _TEXTURE, 0, _RGBA, width, height, 0, _BGRA, _BYTE, self._pixels)
        _gl("glGenFramebuffers", 1, framebuffer)
        _gl("glBindFramebuffer", _READ_FRAMEBUFFER, int(framebuffer[0]))
        _gl("glFramebufferTexture2D", _READ_FRAMEBUFFER, _COLOUR_ATTACHMENT, _TEXTURE, int(texture[0]), 0)

    def show(self, levels: np.ndarray) -> None:
        """It returns at the screen's next refresh, which is thus the trigger of a sequence's frames."""
        self._grey[self._panel] = levels
        cv2.cvtColor(self._grey, cv2.COLOR_GRAY2BGRA, dst=self._pixels)
        if self._colours is not None:
            cv2.LUT(self._pixels, self._colours, dst=self._pixels)
        _gl("glTexSubImage2D", _TEXTURE, 0, 0, 0, *self._size, _BGRA, _BYTE, self._pixels)
        self._draw()

    def waits_for_refresh(self) -> bool:
        """A setting of the graphics driver can override the swap interval, and GLFW does not say so."""
        return timeit.timeit(self._draw, number=12) * self._refresh_hz > 8

    def _draw(self) -> None:
        width, height = self._size
        # OpenGL's rows start at the bottom.
        _gl("glBlitFramebuffer", 0, 0, width, height, 0, height, width, 0, _COLOUR_BIT, _NEAREST)
        glfw.swap_buffers(self._window)
        _gl("glFinish")

    def verify(self) -> None:
        glfw.poll_events()
        if _screens() != self._screens:
            raise DisplayError("The PC's screens have changed, so the SLM may be showing something else.")
        window = self._window
        if (
            glfw.get_framebuffer_size(window) != self._size
            or (self._place is not None and glfw.get_window_pos(window) != self._place)
            or glfw.get_window_attrib(window, glfw.ICONIFIED)
            or not glfw.get_window_attrib(window, glfw.VISIBLE)
        ):
            raise DisplayError("The SLM's window was moved, resized, scaled or hidden.")

    def disconnect(self) -> None:
        glfw.terminate()


def _colours(rgb_bits: tuple[int, int, int]) -> np.ndarray:
    """Return (256, 1, 4): the blue, green, red and alpha of each level, which fills the SLM's top 8 bits."""
    if (left := sum(rgb_bits)) < 8:
        raise RigFileError("[slm] rgb_bits must add up to 8 or more, as [3, 3, 4] does for 10 bits.")
    values, colours = np.arange(256) << (left - 8), np.full((256, 1, 4), 255, np.uint8)
    for channel, bits in zip((2, 1, 0), rgb_bits, strict=True):
        left -= bits
        colours[:, 0, channel] = (values >> left) % 2**bits << (8 - bits)
    return colours


def _screens() -> list[tuple[Any, ...]]:
    return [
        (
            os.fsdecode(glfw.get_monitor_name(monitor)),
            tuple(glfw.get_video_mode(monitor).size),
            glfw.get_monitor_pos(monitor),
        )
        for monitor in glfw.get_monitors()
    ]


def _gl(name: str, *arguments: int | np.ndarray) -> None:
    types = [ctypes.c_int if isinstance(argument, int) else ctypes.c_void_p for argument in arguments]
    values = [argument if isinstance(argument, int) else argument.ctypes.data for argument in arguments]
    ctypes.cast(glfw.get_proc_address(name), ctypes.CFUNCTYPE(None, *types))(*values)
