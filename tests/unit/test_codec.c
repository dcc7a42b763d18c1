// The binary messages, and the small codecs under them.
#include "base/text.h"
#include "client/lib/looks.h"
#include "proto/schema/histogram_json.h"
#include "proto/wire/bits.h"
#include "proto/wire/range_coder.h"
#include "tests/unit/shaped_room.h"

static Buffer from_hex(const char *text) {
    Buffer bytes = {0};
    for (; *text; text += 2)
        buffer_add_byte(&bytes, (uint8_t)strtoul((char[]){text[0], text[1], 0}, NULL, 16));
    return bytes;
}

static json_t *load_vectors(void) {
    json_t *vectors = json_load_file("tests/fixtures/vectors.json", 0, NULL);
    assert_non_null(vectors);
    return vectors;
}

static void assert_movers_are(const Replica *replica, json_t *wanted) {
    StreamMovers movers = {0};
    replica_list_movers(replica, &movers);
    assert_int_equal(movers.count, json_array_size(wanted));
    list_each (mover, &movers) {
        json_t *row = json_array_get(wanted, (size_t)(mover - movers.items));
        const double got[] = {mover->id, mover->x, mover->y, mover->vx, mover->vy, mover->radius};
        for (size_t i = 0; i < COUNT_OF(got); i++)
            assert_near(got[i], json_number_value(json_array_get(row, i)), 1e-6);
        assert_string_equal(look_read(mover->look)->name,
                            json_string_value(json_array_get(row, 6)));
    }
    stream_movers_release(&movers);
    list_free(&movers);
}

static void assert_turns_are(const Replica *replica, json_t *wanted) {
    Turns turns = {0};
    replica_list_turns(replica, &turns);
    assert_int_equal(turns.count, json_array_size(wanted));
    list_each (turn, &turns) {
        json_t *row = json_array_get(wanted, (size_t)(turn - turns.items));
        const double got[] = {turn->id, turn->angle, turn->omega};
        for (size_t i = 0; i < COUNT_OF(got); i++)
            assert_near(got[i], json_number_value(json_array_get(row, i)), 0);
        assert_turn_has_shape(turn, replica_find(replica, turn->id)->radius,
                              json_array_get(row, 3));
    }
    turns_release(&turns);
    list_free(&turns);
}

// Returns how often a tile had hints after a step.
static size_t follow_vectors(const char *name, size_t steps) {
    Replica replica = {0};
    size_t index, part, hinted = 0;
    json_t *vectors = load_vectors(), *step, *message;
    json_array_foreach (json_object_get(vectors, name), index, step) {
        json_array_foreach (json_object_get(step, "messages"), part, message) {
            Buffer bytes = from_hex(json_string_value(message));
            assert_true(replica_take(&replica, bytes.items, bytes.count) <= REPLICA_SNAPSHOT);
            list_free(&bytes);
        }
        assert_int_equal(replica.tick, json_number_at(step, "tick"));
        assert_movers_are(&replica, json_object_get(step, "movers"));
        assert_turns_are(&replica, json_object_get(step, "turns"));
        json_t *shared = json_loads(buffer_text(&replica.state), 0, NULL);
        assert_true(json_equal(shared, json_object_get(step, "state")));
        json_decref(shared);
        list_each (tile, &replica.tiles)
            hinted += tile->hints.count > 0;
    }
    assert_int_equal(index, steps);
    replica_free(&replica);
    json_decref(vectors);
    return hinted;
}

TEST(the_released_streams_decode) {
    assert_int_equal(follow_vectors("stream", 13), 0);
    assert_true(follow_vectors("forecasts", 13) >= 10);
    assert_int_equal(follow_vectors("heap", 5), 5);
    assert_int_equal(follow_vectors("turns", 15), 0);
}

TEST(a_decoder_whose_forecast_differs_finds_out) {
    Replica replica = {0};
    json_t *vectors = load_vectors();
    for (size_t i = 0; i < 2; i++) {
        json_t *step = json_array_get(json_object_get(vectors, "forecasts"), i);
        Buffer bytes =
            from_hex(json_string_value(json_array_get(json_object_get(step, "messages"), 0)));
        assert_int_equal(replica_take(&replica, bytes.items, bytes.count),
                         i ? REPLICA_MALFORMED : REPLICA_SNAPSHOT);
        if (i == 0)
            replica.tiles.items[0].movers.items[0].x++;
        list_free(&bytes);
    }
    replica_free(&replica);
    json_decref(vectors);
}

static int32_t any_size(Random *random, uint32_t most_bits) {
    return unzigzag(random_below(random, 1U << random_below(random, most_bits)));
}

TEST(range_coded_numbers_come_back_at_any_odds) {
    for (uint64_t seed = 0; seed < 200; seed++) {
        Buffer bytes = {0};
        for (int reads = 0; reads < 2; reads++) {
            RangeCoder coder =
                reads ? range_reader(reader_of(bytes.items, bytes.count)) : range_writer(&bytes);
            Random random = {seed};
            Odds nonzero = {0};
            NumberOdds sizes = {0};
            for (uint64_t i = 0; i < seed * 10; i++) {
                int32_t value = any_size(&random, 1 + (uint32_t)seed % 31);
                assert_int_equal(range_number(&coder, &nonzero, &sizes, reads ? 0 : value), value);
            }
            if (!reads)
                range_finish(&coder);
        }
        list_free(&bytes);
    }
}

TEST(the_released_input_decodes_and_no_part_of_it_does) {
    json_t *vectors = load_vectors();
    Buffer bytes = from_hex(json_text_at(json_object_get(vectors, "input"), "message")),
           again = {0};
    Input input;
    for (uint32_t length = 0; length <= bytes.count; length++) {
        Reader in = reader_of(bytes.items, length);
        assert_int_equal(input_read(&in, &input), length == bytes.count);
    }
    assert_int_equal(input.ack, 300);
    assert_int_equal(input.holds[1].mover, 130);
    assert_vec(input.holds[0].value, 0, 100, -2.5);
    input_write(&input, &again);
    assert_memory_equal(again.items, bytes.items, bytes.count);
    list_free(&again);
    list_free(&bytes);
    json_decref(vectors);
}

TEST(points_and_torques_decode_and_a_cut_one_is_left_out) {
    json_t *vectors = load_vectors();
    Buffer bytes = from_hex(json_text_at(json_object_get(vectors, "levers"), "message")),
           again = {0};
    Input input;
    Reader in = reader_of(bytes.items, bytes.count - 1);
    assert_true(input_read(&in, &input));
    assert_near(input.holds[0].torque, -40, 0);
    assert_vec(input.holds[2].point, 0, 0, 0);
    in = reader_of(bytes.items, bytes.count);
    assert_true(input_read(&in, &input));
    assert_vec(input.holds[0].point, 0, 0.5, -1);
    assert_vec(input.holds[1].point, 0, 0, 0);
    assert_vec(input.holds[2].point, 0, 0, 2);
    input_write(&input, &again);
    assert_int_equal(again.count, bytes.count);
    assert_memory_equal(again.items, bytes.items, bytes.count);
    list_free(&again);
    list_free(&bytes);
    json_decref(vectors);
}

TEST(a_point_or_a_torque_out_of_range_is_left_out) {
    const HeldInput bad[] = {{.point = {NAN, 0}, .torque = 1},
                             {.point = {0, -501}, .torque = 1},
                             {.point = {1, 0}, .torque = 2e12},
                             {.point = {1, 0}, .torque = NAN}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Buffer bytes = {0};
        Input input = {.count = 1, .holds = {bad[i]}};
        input_write(&input, &bytes);
        Reader in = reader_of(bytes.items, bytes.count);
        assert_true(input_read(&in, &input));
        assert_true(vec_is_zero(input.holds[0].point) && input.holds[0].torque == 0);
        list_free(&bytes);
    }
}

TEST(an_input_out_of_range_is_refused) {
    const HeldInput bad[] = {{HOLD_PUSH, 1, .value = {NAN, 0}},
                             {HOLD_BLOW, 0, .value = {2e9, 0}},
                             {HOLD_PULL, 1, .value = {INFINITY, 0}},
                             {HOLD_KIND_COUNT, 1, .value = {0, 0}}};
    for (size_t i = 0; i < COUNT_OF(bad); i++) {
        Buffer bytes = {0};
        Input input = {.count = 1, .holds = {bad[i]}};
        input_write(&input, &bytes);
        Reader in = reader_of(bytes.items, bytes.count);
        assert_false(input_read(&in, &input));
        list_free(&bytes);
    }
}

TEST(golomb_codes_come_back_at_every_order) {
    const uint32_t values[] = {0, 1, 2, 255, 256, 65535, 1U << 31, UINT32_MAX};
    Buffer bytes = {0};
    BitWriter writer = {.out = &bytes};
    for (uint32_t i = 0; i < 32 * COUNT_OF(values); i++)
        bits_put_code(&writer, values[i / 32], i % 32);
    bits_finish(&writer);
    Reader in = reader_of(bytes.items, bytes.count);
    BitReader reader = {.in = &in};
    for (uint32_t i = 0; i < 32 * COUNT_OF(values); i++)
        assert_int_equal(bits_get_code(&reader, i % 32), values[i / 32]);
    assert_false(in.failed);
    list_free(&bytes);
}

static void churn(Random *random, const StreamMovers *before, StreamMovers *after,
                  Look *const looks[2]) {
    after->count = 0;
    for (uint32_t id = 1; id < 200; id++) {
        const StreamMover *old = list_find_id(before, id * id);
        if (random_below(random, 10) < (old ? 1 : 8))
            continue;
        StreamMover mover =
            old ? *old : (StreamMover){.id = id * id, .radius = 0.5F, .look = looks[0]};
        mover.x = any_size(random, 24);
        mover.vy = random_below(random, 2) ? mover.vy : any_size(random, 17);
        mover.look = random_below(random, 20) ? mover.look : looks[random_below(random, 2)];
        mover.teleports = (mover.teleports + !random_below(random, 20)) % TELEPORT_MODULUS;
        list_push(after, mover);
    }
}

TEST(any_change_to_a_tile_comes_back_exactly) {
    Random random = {1};
    Look *looks[] = {look_create("{}", 2), look_create("{\"name\":\"a\"}", 12)};
    StreamMovers sent[2] = {0}, decoded = {0}, scratch = {0};
    TileEncoder encoder = {0};
    Buffer code = {0};
    for (int round = 0; round < 300; round++) {
        StreamMovers *before = &sent[round % 2], *after = &sent[1 - round % 2];
        uint32_t travel = tile_travel(random_below(&random, 100), 60);
        churn(&random, before, after, looks);
        code.count = 0;
        assert_true(tile_encode(&encoder, span_of(before), span_of(after), travel, &code));
        Reader in = reader_of(code.items, code.count);
        assert_true(tile_decode(&in, travel, &decoded, &scratch));
        assert_int_equal(decoded.count, after->count);
        for (uint32_t i = 0; i < decoded.count && i < after->count; i++) {
            assert_memory_equal(&decoded.items[i], &after->items[i],
                                offsetof(StreamMover, teleports) + 4);
            assert_string_equal(decoded.items[i].look->text, after->items[i].look->text);
        }
    }
    stream_movers_release(&decoded);
    StreamMovers *lists[] = {&sent[0], &sent[1], &decoded, &scratch};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        list_free(lists[i]);
    look_release(looks[0]);
    look_release(looks[1]);
    tile_encoder_free(&encoder);
    list_free(&code);
}

// More than a code remembers, so that some are spelt out twice.
enum { SHAPE_COUNT = 12, SIZE_COUNT = 2 };

static void churn_turns(Random *random, const Turns *before, Turns *after, Look *const *shapes) {
    turns_release(after);
    uint32_t calm = random_below(random, 3);
    for (uint32_t id = 1; id < 120; id++) {
        const Turn *old = list_find_id(before, id * id);
        if (random_below(random, 10) < (old ? 1 : 7))
            continue;
        Turn turn = old ? *old : (Turn){.id = id * id};
        if (!old || !random_below(random, 20)) {
            uint32_t which = random_below(random, SHAPE_COUNT + 3);
            turn.shape = which < SHAPE_COUNT ? shapes[which] : NULL;
            turn.shape_radius = turn.shape ? 0.7F + (float)random_below(random, SIZE_COUNT) : 0;
        }
        if (!random_below(random, 1 + 4 * calm))
            turn.omega = any_size(random, 27);
        if (!random_below(random, 1 + 4 * calm))
            turn.angle = (int32_t)random_below(random, ANGLE_UNITS);
        turns_add(after, turn);
    }
}

static TurnSpan turn_span(const Turns *turns) {
    return (TurnSpan){turns->items, turns->count};
}

static bool decodes_turns(const Turns *before, const Buffer *code, uint32_t length, uint32_t travel,
                          Turns *turns) {
    Turns scratch = {0};
    turns_release(turns);
    list_each (turn, before)
        turns_add(turns, *turn);
    Reader in = reader_of(code->items, length);
    bool is_valid = turns_decode(&in, travel, turns, &scratch);
    list_free(&scratch);
    return is_valid;
}

TEST(any_change_to_turns_comes_back_exactly_and_no_part_of_its_code_does) {
    Random random = {1};
    Look *shapes[SHAPE_COUNT];
    for (int i = 0; i < SHAPE_COUNT; i++) {
        char text[32];
        shapes[i] = look_create(text, (size_t)snprintf(text, sizeof text, "{\"circle\":%d}", i));
    }
    Turns sent[2] = {0}, decoded = {0};
    Buffer code = {0};
    for (int round = 0; round < 300; round++) {
        Turns *before = &sent[round % 2], *after = &sent[1 - round % 2];
        uint32_t travel = tile_travel(random_below(&random, 100), 60);
        if (round % 25 == 0)
            turns_release(before); // a keyframe
        churn_turns(&random, before, after, shapes);
        code.count = 0;
        turns_encode(turn_span(after), turn_span(after), travel, &code);
        assert_int_equal(code.count, 0);
        turns_encode(turn_span(before), turn_span(after), travel, &code);
        for (uint32_t length = 0; round % 20 == 0 && length < code.count; length++)
            assert_false(decodes_turns(before, &code, length, travel, &decoded));
        assert_true(decodes_turns(before, &code, code.count, travel, &decoded));
        assert_int_equal(decoded.count, after->count);
        for (uint32_t i = 0; i < decoded.count && i < after->count; i++) {
            const Turn *got = &decoded.items[i], *wanted = &after->items[i];
            assert_memory_equal(got, wanted, offsetof(Turn, shape));
            assert_string_equal(got->shape ? got->shape->text : "",
                                wanted->shape ? wanted->shape->text : "");
        }
    }
    Turns *lists[] = {&sent[0], &sent[1], &decoded};
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        turns_release(lists[i]);
        list_free(lists[i]);
    }
    for (int i = 0; i < SHAPE_COUNT; i++) {
        assert_int_equal(shapes[i]->references, 1);
        look_release(shapes[i]);
    }
    list_free(&code);
}

TEST(a_steady_spin_costs_a_bit_and_a_shared_shape_is_sent_once) {
    static const char text[] = "{\"points\":[[-1,-1],[2,-1],[-1,2]]}";
    Look *shape = look_create(text, sizeof text - 1);
    Turn before[80], after[COUNT_OF(before)];
    for (uint32_t i = 0; i < COUNT_OF(before); i++) {
        before[i] = after[i] = (Turn){i + 1, ANGLE_UNITS - 1, OMEGA_UNITS, 2, shape};
        after[i].angle = ANGLE_UNITS / 4 - 1;
    }
    TurnSpan from = {before, COUNT_OF(before)}, to = {after, COUNT_OF(after)};
    Buffer code = {0};
    turns_encode(from, to, tile_travel(15, 60), &code);
    assert_int_equal(code.count, COUNT_OF(before) / 8 + 2);
    code.count = 0;
    turns_encode((TurnSpan){0}, to, 0, &code);
    assert_in_range(code.count, sizeof text, sizeof text + 5 * COUNT_OF(before));
    list_free(&code);
    look_release(shape);
}

TEST(numbers_are_written_short_and_read_back_the_same) {
    const double numbers[] = {0.9, 22.7, -1e-7, 1.0 / 3, 1e21, 5e-324, 123456789012};
    Buffer text = {0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        text.count = 0;
        json_write_number(&text, numbers[i]);
        assert_true(strtod(buffer_text(&text), NULL) == numbers[i]);
        assert_true(i > 1 || text.count <= 4);
    }
    list_free(&text);
}

TEST(text_from_users_cannot_drive_a_terminal) {
    char safe[64];
    assert_string_equal(text_make_printable(safe, sizeof safe, "a\x1b[2J\n\xc2\x9b\xc3\xa9"),
                        "a?[2J??\xc3\xa9");
    assert_string_equal(text_make_printable(safe, 3, "a\xc3\xa9"), "a");
}

TEST(a_histogram_is_within_two_percent_at_any_size) {
    Histogram *histogram = memory_zeroed(1, sizeof *histogram);
    for (Micros duration = 1; duration <= 100000; duration++)
        histogram_record(histogram, duration * 100);
    const double shares[] = {0.001, 0.5, 0.99, 1};
    for (size_t i = 0; i < COUNT_OF(shares); i++)
        assert_between((double)histogram_quantile(histogram, shares[i]), shares[i] * 1e7,
                       shares[i] * 1.02e7);
    free(histogram);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(the_released_streams_decode),
        CASE(a_decoder_whose_forecast_differs_finds_out),
        CASE(range_coded_numbers_come_back_at_any_odds),
        CASE(the_released_input_decodes_and_no_part_of_it_does),
        CASE(points_and_torques_decode_and_a_cut_one_is_left_out),
        CASE(a_point_or_a_torque_out_of_range_is_left_out),
        CASE(an_input_out_of_range_is_refused),
        CASE(golomb_codes_come_back_at_every_order),
        CASE(any_change_to_a_tile_comes_back_exactly),
        CASE(any_change_to_turns_comes_back_exactly_and_no_part_of_its_code_does),
        CASE(a_steady_spin_costs_a_bit_and_a_shared_shape_is_sent_once),
        CASE(numbers_are_written_short_and_read_back_the_same),
        CASE(text_from_users_cannot_drive_a_terminal),
        CASE(a_histogram_is_within_two_percent_at_any_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
