"""What many small rooms cost."""
from running import gas, running, scratch

SECONDS = 5


def print_row(title: str, scene: str, rooms: int) -> None:
    with scratch() as folder, running(folder, scene) as daemon:
        for index in range(1, rooms):
            daemon.client.open_room(f"room {index}", scene=scene if scene.isalpha() else "bench")
        daemon.rates(1)
        rates = daemon.rates(SECONDS)
        print(f"{title:<34}{rates['ticks'] / rooms:>8.1f}{100 * rates['cpu_seconds']:>7.1f}"
              f"{daemon.client.stats()['memory_bytes'] / 1e6:>7.1f}", flush=True)


if __name__ == "__main__":
    print(f"{'':<34} ticks/s   CPU%     MB")
    print_row("1 idle hockey room", "hockey", 1)
    print_row("200 idle hockey rooms", "hockey", 200)
    print_row("1,000 idle hockey rooms", "hockey", 1000)
    print_row("200 rooms of 100 moving discs", gas(100), 200)
