"""Time MASS-Net in float32 with and without the Winograd convolutions. Run on an idle machine."""

from functools import partial

import torch
from speed import seconds

from blastonb.networks.folding import fold_normalisation
from blastonb.networks.massnet import MASSNet
from blastonb.networks.modes import Mode
from blastonb.networks.process import tune_process
from blastonb.runs.loop import train_step
from blastonb.runs.losses import tversky


def main() -> None:
    tune_process()
    x, y = torch.rand(4, 1, 160, 160), torch.randint(5, (4, 160, 160))
    wide, times = torch.backends.cpu.get_cpu_capability() == "AVX512", []
    for winograd in (False, True):
        mode = Mode(channels_last=wide, winograd=winograd)
        model = mode.prepare(MASSNet())
        optimiser = torch.optim.Adam(model.parameters())
        train = seconds(partial(train_step, partial(mode.forward, model), optimiser, x, y, tversky, 1), 3)
        mode = Mode(channels_last=True, winograd=winograd)
        with torch.no_grad():
            times.append(
                (
                    train,
                    seconds(partial(mode.forward, mode.prepare(fold_normalisation(model.eval())), x[:1]), 9),
                )
            )
    for task, without, with_it in zip(("training", "prediction"), *times, strict=True):
        print(f"{torch.backends.cpu.get_cpu_capability()}, {task}: {without / with_it:.2f} times as fast")


if __name__ == "__main__":
    main()
