/* A small numerical program for the examples to build and time. */
#include <stdio.h>

#define SIZE 4096
#define PASSES 2000

static float from[SIZE], to[SIZE];

int main(void) {
    for (int i = 0; i < SIZE; i++) from[i] = 1 + i % 17;
    for (int pass = 0; pass < PASSES; pass++) {
        for (int i = 1; i < SIZE - 1; i++) to[i] = 1 + (from[i - 1] + from[i] + from[i + 1]) / 4;
        for (int i = 1; i < SIZE - 1; i++) from[i] = 1 + (to[i - 1] + to[i] + to[i + 1]) / 4;
    }
    printf("%f\n", from[SIZE / 2]);
    return 0;
}
