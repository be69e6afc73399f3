"""Long runs, apart from the default tests.

python -m tests.fuzz TARGET [libFuzzer flags]    one of `targets.TARGETS`; needs atheris
python -m tests.fuzz upb [COUNT]    damaged real messages: accept and refuse as upb does
"""

import importlib
import pkgutil
import random
import sys
from pathlib import Path


def against_upb(count):
    from tests.fuzz.targets import agree_with_upb, real_messages
    from tests.generate import damage_inside

    rng, messages, accepted = random.Random(0), real_messages(), 0
    for _ in range(count):
        cls, data = rng.choice(messages)
        accepted += agree_with_upb(damage_inside(rng, data), cls) is not None
    print(f"{count} damaged from {len(messages)} messages: both accept {accepted}, refuse the rest")


def fuzz(name, flags):
    import atheris

    with atheris.instrument_imports(include=["tfwire"]):
        import tfwire

        for module in pkgutil.walk_packages(tfwire.__path__, "tfwire."):  # Many load on first use.
            if module.name != "tfwire.__main__":
                importlib.import_module(module.name)
        from tests.fuzz import targets

    corpus = Path(__file__).parent.parent.parent / ".cache" / "fuzz" / name
    corpus.mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(targets.seeds(name)):
        (corpus / f"seed-{number}").write_bytes(seed)
    defaults = [
        "-max_total_time=300",
        "-timeout=10",
        "-max_len=4096",
        f"-artifact_prefix={corpus}-",
    ]
    atheris.Setup([name, str(corpus), *defaults, *flags], targets.TARGETS[name])
    atheris.Fuzz()


if __name__ == "__main__":
    if not sys.argv[1:]:
        sys.exit(__doc__)
    if sys.argv[1] == "upb":
        against_upb(int(sys.argv[2]) if sys.argv[2:] else 1_000_000)
    else:
        fuzz(sys.argv[1], sys.argv[2:])
