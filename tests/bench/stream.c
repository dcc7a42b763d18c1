// Prints the size of the binary stream, framing included.
#include <stdio.h>

#include "tests/bench/stream_rig.h"

int main(void) {
    puts("Bits a mover a snapshot, of 1,000 movers.\nrate/Hz     gas   arena");
    const int rates[] = {60, 30, 20, 10};
    for (size_t i = 0; i < sizeof rates / sizeof *rates; i++)
        printf("%7d %7.2f %7.2f\n", rates[i], stream_bits_a_mover("gas", 1000, rates[i]),
               stream_bits_a_mover("arena", 1000, rates[i]));
    return 0;
}
