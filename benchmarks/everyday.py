"""Everyday messages: schemas that have nothing to do with TensorFlow, filled with seeded values."""

import random
from pathlib import Path

import tfwire
from tfwire.tf.well_known import Timestamp

SCHEMAS = Path(__file__).parent / "protos"

_WORDS = "oak birch steel linen table shelf lamp stool desk frame hinge drawer".split()  # noqa: SIM905
_TITLES = {"en": "Folding {}", "de": "Klappbarer {} für Büros", "ja": "折りたたみ {}"}


def _reply(rng, cls):
    return cls(
        booking_id=rng.getrandbits(34),
        reference="QX7-4412-B",
        outcome=cls.Outcome.CONFIRMED,
        seat=cls.Seat(coach=7, label="41C"),
        refundable=True,
        fare=86.4,
    )


def _buoys(rng, cls):
    def sample(at):
        return cls.Sample(
            taken_at=at,
            water=rng.uniform(2, 28),
            swell=round(rng.uniform(0, 6), 1),
            pressure_change=rng.randint(-40, 200),
            quality=rng.choice(list(cls.Quality)),
        )

    def buoy(number):
        return cls.Buoy(
            call_sign=f"{rng.choice(_WORDS).upper()}-{number}",
            fix=cls.Fix(
                latitude=rng.uniform(-70, 70), longitude=rng.uniform(-180, 180), drift=rng.random()
            ),
            serial=rng.getrandbits(62),
            samples=[sample(1_798_761_600_000 + rng.getrandbits(22)) for _ in range(3)],
            alarms=rng.sample(range(300), rng.randrange(3)),
        )

    return cls(issued_at=1_798_765_200_000, buoys=[buoy(number) for number in range(80)])


def _tracks(rng, cls):
    def track():
        size = rng.choice([2, 5, 12, 40])
        return cls.Track(
            id=rng.getrandbits(28),
            steps=[round(rng.gauss(0, 120)) for _ in range(2 * size)],
            seconds=[rng.randrange(100) for _ in range(size)],
            heights=[round(rng.uniform(0, 900), 2) for _ in range(size)],
            waypoints=[rng.getrandbits(33) for _ in range(size // 4)],
        )

    return cls(tracks=[track() for _ in range(60)])


def _audit(rng, cls):
    def detail(name):
        values = {"text": rng.choice(_WORDS), "number": rng.getrandbits(rng.choice([5, 12, 30]))}
        values |= {"ratio": rng.random(), "flag": rng.random() < 0.5}
        return cls.Detail(name=name, **dict([rng.choice(list(values.items()))]))

    def entry():
        actions = {
            "login": cls.Login(address=f"192.0.2.{rng.randrange(255)}", second_factor=True),
            "download": cls.Download(
                path="/".join(rng.sample(_WORDS, 4)), size=rng.getrandbits(24)
            ),
            "note": " ".join(rng.choices(_WORDS, k=rng.randrange(3, 30))),
        }
        return cls.Entry(
            request=rng.randbytes(16),
            nanos=1_798_761_600 * 10**9 + rng.getrandbits(40),
            account=f"account-{rng.getrandbits(20)}",
            details=[detail(name) for name in rng.sample(_WORDS, 4)],
            **dict([rng.choice(list(actions.items()))]),
        )

    return cls(entries=[entry() for _ in range(150)])


def _catalogue(rng, cls):
    def product():
        word, finishes = rng.choice(_WORDS), list(cls.Finish)[1:]
        return cls.Product(
            code=rng.randbytes(5).hex(),
            titles={language: title.format(word) for language, title in _TITLES.items()},
            price_by_quantity={10**power: rng.randrange(500, 90_000) for power in range(3)},
            stock={
                depot: cls.Stock(on_hand=rng.randrange(900), change=rng.randint(-9, 40))
                for depot in ("north", "south")
            },
            finishes=rng.sample(finishes, 2),
            usual_finish=rng.choice(finishes),
            keywords=rng.sample(_WORDS, 3),
            updated=Timestamp(seconds=1_798_761_600 - rng.getrandbits(24)),
        )

    return cls(products=[product() for _ in range(25)])


def workloads():
    """By name: `(class, bytes)`."""
    schema = tfwire.schema.load(SCHEMAS)
    makers = {
        "an RPC reply": ("BookingReply", _reply),
        "proto2, floats, long varints": ("BuoyReport", _buoys),
        "packed lists": ("Tracks", _tracks),
        "oneofs": ("AuditLog", _audit),
        "maps and enums": ("Catalogue", _catalogue),
    }
    messages = {
        workload: make(random.Random(1), schema.message_type(name))
        for workload, (name, make) in makers.items()
    }
    return {workload: (type(m), tfwire.encode(m)) for workload, m in messages.items()}
