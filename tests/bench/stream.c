// Prints the size of the binary stream, framing included.
#include <stdio.h>

#include "tests/bench/stream_rig.h"

static void print_row(const char *scene, uint32_t count, bool forecast) {
    const int rates[] = {60, 30, 20, 10};
    printf("%-6s %6u %-9s", scene, count, forecast ? "forecast" : "plain");
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        printf(" %6.2f", stream_bits_a_mover(scene, count, rates[i], forecast));
    putchar('\n');
}

int main(void) {
    puts("Bits a mover a snapshot.\nscene  movers code        60 Hz  30 Hz  20 Hz  10 Hz");
    print_row("gas", 1000, true);
    print_row("arena", 1000, true);
    print_row("arena", 4000, true);
    print_row("gas", 1000, false);
    print_row("arena", 1000, false);
    return 0;
}
