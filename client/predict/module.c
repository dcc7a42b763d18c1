// The predictor as a WebAssembly module: bytes go in, and poses come out. An instance serves one
// client. client/js/jostle/prediction.js is the other side.
#include "client/predict/predictor.h"

#ifdef __wasm__
#define EXPORTED_AS(name) __attribute__((export_name(name)))
#else
#define EXPORTED_AS(name)
#endif

#define EXPORT(name, result, ...)                                                                  \
    EXPORTED_AS(#name) result module_##name(__VA_ARGS__);                                          \
    result module_##name(__VA_ARGS__)

static Predictor *predictor;
static Buffer bytes, numbers;

// It rises with any change to these functions, or to the structs that they pass.
EXPORT(version, int, void) {
    return 1;
}

// For each new stream.
EXPORT(restart, void, void) {
    predictor_destroy(predictor);
    predictor = predictor_create();
}

// Where to put a payload or an input of this length; and with 0, where the input that `stamp` made
// is.
EXPORT(bytes, char *, uint32_t length) {
    if (length)
        list_resize(&bytes, length);
    return bytes.items;
}

EXPORT(samples, Sample *, uint32_t count) {
    list_resize(predictor_samples(predictor), count);
    return predictor_samples(predictor)->items;
}

EXPORT(take_snapshot, void, double now) {
    predictor_take_snapshot(predictor, reader_of(bytes.items, bytes.count), now);
}

// Returns the length of the input.
EXPORT(stamp, uint32_t, double now) {
    Reader in = reader_of(bytes.items, bytes.count);
    Input input;
    if (input_read(&in, &input)) {
        predictor_stamp(predictor, &input, now);
        bytes.count = 0;
        input_write(&input, &bytes);
    }
    return bytes.count;
}

EXPORT(wants_input, bool, double now) {
    return predictor_wants_input(predictor, now);
}

// As doubles: the tick, the counts of movers and contacts, the cooldowns, the movers, the contacts.
EXPORT(predict, void *, double seen, double now) {
    const Prediction *prediction = predictor_predict(predictor, seen, now);
    const double head[] = {prediction->tick, prediction->movers.count, prediction->contacts.count};
    numbers.count = 0;
    buffer_add(&numbers, head, sizeof head);
    buffer_add(&numbers, prediction->cooldowns, sizeof prediction->cooldowns);
    buffer_add(&numbers, prediction->movers.items,
               prediction->movers.count * sizeof(PredictedMover));
    buffer_add(&numbers, prediction->contacts.items,
               prediction->contacts.count * sizeof(PredictedContact));
    return numbers.items;
}
