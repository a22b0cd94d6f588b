# SPDX-License-Identifier: GPL-3.0-or-later
"""Networks with the faults of real receivers, made with NumPy alone."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from scipy import signal

Array = np.ndarray[Any, Any]
Edges = set[tuple[int, int]]
Source = Callable[[Generator, int], Array]
Fault = Callable[[Generator, Array], Array]


def gaussian(rng: Generator, *shape: int, real: bool = False) -> Array:
    parts: Array = rng.standard_normal((*shape, 1 if real else 2), np.float32)
    return (parts if real else parts.view(np.complex64) / np.float32(np.sqrt(2)))[..., 0]


def carrier(frequency: Any, samples: int) -> Array:
    turns: Array = np.exp(2j * np.pi * np.multiply.outer(frequency, np.arange(samples)))
    return turns


def normalised(values: Array) -> Array:
    scaled: Array = values / np.sqrt(np.mean(np.abs(values) ** 2))
    return scaled


@dataclass(frozen=True)
class Condition:
    """Each input is an earlier one, filtered, plus noise of its own; then come the faults."""

    faults: tuple[Fault, ...] = ()
    channels: int = 7
    samples: int = 32768
    snr_db: tuple[float, float] = (-2, 6)
    taps: int = 5
    real: bool = False
    roots: int = 1
    source: Source | None = None  # what a root carries, in place of noise
    floor: float = 0.05  # the noise beside that
    star: bool = False

    def draw(self, *seed: int) -> tuple[Array, Edges]:
        rng = np.random.default_rng(seed)
        order = rng.permutation(self.channels).tolist()
        x = gaussian(rng, self.channels, self.samples, real=self.real)
        edges = set()
        for rank, node in enumerate(order):
            if rank >= self.roots:
                parent = order[0 if self.star else rng.integers(rank)]
                taps = gaussian(rng, self.taps, real=self.real) * np.geomspace(1, 0.2, self.taps)
                heard = normalised(signal.convolve(x[parent], taps)[: self.samples])
                x[node] = normalised(x[node] + heard * 10 ** (rng.uniform(*self.snr_db) / 20))
                edges.add((min(parent, node), max(parent, node)))
            elif self.source:
                x[node] = normalised(self.source(rng, self.samples)) + self.floor * x[node]
        for fault in self.faults:
            x = fault(rng, x)
        return x.astype(np.float32 if self.real else np.complex64), edges


def psk(order: int = 4, oversampling: int = 4) -> Source:
    def source(rng: Generator, samples: int) -> Array:
        symbols = np.exp(2j * np.pi * rng.integers(order, size=samples) / order)
        pulse = signal.firwin(8 * oversampling + 1, 1 / oversampling)
        shaped: Array = signal.upfirdn(pulse, symbols[: samples // oversampling + 1], oversampling)
        return shaped[:samples]

    return source


def packets(length: int, period: int) -> Source:
    def source(rng: Generator, samples: int) -> Array:
        on_air = (np.arange(samples) + rng.integers(period)) % period < length
        keyed: Array = psk(4, 2)(rng, samples) * on_air
        return keyed

    return source


def narrow_fm(rng: Generator, samples: int) -> Array:
    """A 12.5 kHz voice channel at 2.4 MS/s."""
    voice = signal.sosfilt(signal.butter(4, 3e3, fs=2.4e6, output="sos"), rng.normal(size=samples))
    deviation = normalised(voice) * 2.5e3 / 2.4e6
    modulated: Array = np.exp(2j * np.pi * np.cumsum(deviation + rng.uniform(-0.4, 0.4)))
    return modulated


def slow_fsk(rng: Generator, samples: int) -> Array:
    """4,800 baud at 2.4 MS/s, 4.5 kHz to either side."""
    sides = np.repeat(rng.choice([-1, 1], samples // 500 + 1), 500)[:samples]
    keyed: Array = np.exp(2j * np.pi * np.cumsum(sides * 4.5e3 / 2.4e6 + rng.uniform(-0.4, 0.4)))
    return keyed


def skew(most: int) -> Fault:
    return lambda rng, x: np.array([np.roll(row, rng.integers(most + 1)) for row in x])


def one_late(lag: int) -> Fault:
    def fault(rng: Generator, x: Array) -> Array:
        late = x[:, lag:].copy()
        late[0] = x[0, :-lag]
        return late

    return fault


def carriers(most: float) -> Fault:
    return lambda rng, x: x * carrier(rng.uniform(-most, most, len(x)), x.shape[1])


def phase_wander(rng: Generator, x: Array) -> Array:
    """Each phase strays by a radian in 100,000 samples."""
    wandering: Array = x * np.exp(1j * np.cumsum(rng.normal(0, 1e5**-0.5, x.shape), axis=1))
    return wandering


def clock_drift(ppm: float) -> Fault:
    def fault(rng: Generator, x: Array) -> Array:
        samples = x.shape[1]
        rows = []
        for row in x:
            fine = signal.resample(row, 8 * samples)
            times = 8 * np.arange(samples) * (1 + 1e-6 * rng.uniform(-ppm, ppm) / 2)
            rows.append(np.interp(times, np.arange(len(fine)), fine))
        return np.array(rows)

    return fault


def offsets(rng: Generator, x: Array) -> Array:
    shifted: Array = x + 20 * gaussian(rng, len(x), 1, real=np.isrealobj(x))
    return shifted


def gains(rng: Generator, x: Array) -> Array:
    scaled: Array = x * 10 ** rng.uniform(-30, 30, (len(x), 1))
    return scaled


def gain_step(rng: Generator, x: Array) -> Array:
    x[0, rng.integers(x.shape[1]) :] *= rng.choice([0.1, 10])
    return x


def sensors(rng: Generator, x: Array) -> Array:
    """Each input rings at a frequency of its own, 40 dB above the rest of its band."""
    poles = 0.99 * np.exp(1j * rng.uniform(0.2, 2.9, len(x)))
    return np.array([signal.lfilter([1], np.poly([p, p.conj()]), row) for p, row in zip(poles, x)])


def spurs(rng: Generator, x: Array) -> Array:
    tones = carrier(rng.uniform(-0.5, 0.5, 2), x.shape[1])
    spoilt: Array = x + 20 * gaussian(rng, len(x), 2) @ tones
    return spoilt


def hum(rng: Generator, x: Array) -> Array:
    """Mains and its first 11 harmonics at 8 kS/s."""
    harmonics = np.arange(1, 13)
    tones = carrier(harmonics * rng.normal(50, 0.02) / 8e3, x.shape[1])
    humming: Array = x + (10 * gaussian(rng, len(x), 12) / harmonics @ tones).real
    return humming


def slow_drift(rng: Generator, x: Array) -> Array:
    drifting: Array = x + np.cumsum(rng.normal(0, 0.05, x.shape), axis=1)
    return drifting


def impulses(count: int) -> Fault:
    def fault(rng: Generator, x: Array) -> Array:
        x[:, rng.integers(x.shape[1], size=count)] += 100 * gaussian(rng, len(x), count)
        return x

    return fault


def heavy_tails(rng: Generator, x: Array) -> Array:
    noisy: Array = x + 0.1 * rng.standard_t(1.5, x.shape)
    return noisy


def calibration_burst(rng: Generator, x: Array) -> Array:
    start = rng.integers(x.shape[1] - 600)
    x[:, start : start + 600] += 20 * gaussian(rng, 600)
    return x


def leading_zeros(rng: Generator, x: Array) -> Array:
    return np.pad(x, ((0, 0), (24000, 0)))


def outage(rng: Generator, x: Array) -> Array:
    """One input is missing for a third of the record."""
    start = rng.integers(x.shape[1] * 2 // 3)
    x[0, start : start + x.shape[1] // 3] = np.nan
    return x


def by_part(shape: Callable[[Array], Array]) -> Fault:
    return lambda rng, x: shape(x.real) + 1j * shape(x.imag)


def clipped(rng: Generator, x: Array) -> Array:
    """One input is at a rail a third of the time."""
    x[0] = by_part(lambda part: part.clip(-0.7, 0.7))(rng, x[0])
    return x


def average_reference(rng: Generator, x: Array) -> Array:
    referenced: Array = x - x.mean(axis=0)
    return referenced


WEAK = (-12, -8)
EIGHT_BITS = by_part(lambda part: np.round(127.4 + 2 * part).clip(0, 255))

CONDITIONS = {
    "clean": Condition(),
    "real": Condition(real=True),
    "weak links": Condition(snr_db=WEAK),
    "50 dB links": Condition(snr_db=(46, 50), taps=1),
    "200 samples": Condition(samples=200, channels=5, snr_db=(3, 6), taps=2),
    "gains of 1e±30": Condition((gains,)),
    "a gain step": Condition((gain_step,), samples=65536),
    "DC": Condition((offsets,), snr_db=WEAK),
    "drifting DC": Condition((slow_drift,), real=True),
    "resonant sensors": Condition((sensors,)),
    "shared spurs": Condition((spurs,), snr_db=WEAK),
    "mains hum": Condition((hum,), real=True),
    "5 impulses": Condition((impulses(5),)),
    "40 impulses": Condition((impulses(40),)),
    "heavy-tailed noise": Condition((heavy_tails,)),
    "a calibration burst": Condition((calibration_burst,)),
    "24,000 zeros first": Condition((leading_zeros,)),
    "a long outage": Condition((outage,), samples=131072),
    "8 bits, 3 in use": Condition((EIGHT_BITS,)),
    "a clipped input": Condition((clipped,)),
    "skew to 4,096": Condition((skew(4096),)),
    "skew, real": Condition((skew(4096),), real=True),
    "an input 78,000 late": Condition((one_late(78000),), samples=280000, channels=4),
    "carriers to ±0.01": Condition((carriers(0.01),)),
    "phase wander": Condition((phase_wander,), samples=131072),
    "clocks 20 ppm apart": Condition((clock_drift(20),), samples=262144, channels=4),
    "many faults": Condition((skew(4096), spurs, carriers(0.002), offsets, impulses(5))),
    "a PSK source": Condition(source=psk()),
    "packets": Condition(source=packets(400, 4000)),
    "long packets": Condition(source=packets(6000, 20000), samples=65536),
    "sparse packets": Condition(source=packets(300, 15000), samples=65536),
    "packets to a star": Condition(source=packets(500, 10000), star=True),
    "packets, skew, carriers": Condition((skew(2048), carriers(1e-3)), source=packets(400, 4000)),
    "narrow FM": Condition(source=narrow_fm, channels=3, star=True, taps=1, samples=131072),
    "narrow FM, no noise": Condition(source=narrow_fm, channels=4, star=True, taps=1, floor=0),
    "slow FSK, carriers": Condition((carriers(0.01),), source=slow_fsk, channels=3, star=True),
    "average reference": Condition((average_reference,), channels=16, real=True),
    "three trees": Condition(roots=3, channels=9),
    "independent": Condition(roots=7),
    "independent, hum": Condition((hum,), roots=7, real=True),
    "independent, spurs, DC": Condition((spurs, offsets, sensors), roots=7),
    "independent, impulses": Condition((impulses(5),), roots=7),
    "independent QPSK, one clock": Condition(roots=7, source=psk()),
    "independent BPSK, one clock": Condition(roots=7, source=psk(2, 8)),
    "independent slow FSK": Condition(roots=7, source=slow_fsk),
    "independent packets": Condition(roots=7, source=packets(400, 4000)),
}
