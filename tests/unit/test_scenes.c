// Scene files: what loads, and what is said about what does not.
#include "server/scene/instance_image.h"
#include "server/scene/world_hash.h"
#include "tests/unit/support.h"

typedef struct {
    const char *scene;
    unsigned line;
    const char *words;
} Refusal;

static void assert_all_refused(const Refusal *refusals, size_t count) {
    for (const Refusal *refusal = refusals; refusal < refusals + count; refusal++) {
        Error error = {0};
        if ((rig = rig_create(refusal->scene, (ServiceConfig){0}, &error)))
            fail_msg("this loaded: %s", refusal->scene);
        assert_contains(error.message, refusal->words);
        if (error.line != refusal->line)
            fail_msg("line %u, not %u: %s", error.line, refusal->line, error.message);
    }
}

TEST(a_fault_names_its_line_its_key_and_what_was_expected) {
    static const Refusal refusals[] = {
        {"size: [10, 10]\ngravty: [0, -1]", 2, "no key \"gravty\"; did you mean \"gravity\""},
        {"movers:\n  - {at: [1, 1]}\n  - at: [2, 2]\n    mass: -1", 4, "mass: expected a number"},
        {"movers:\n  - {radius: 501}", 2, "0.01 to 500"},
        {"movers:\n  - {position: [1, 1]}", 2, "did you mean \"at\""},
        {"movers:\n  - {restitution: 1}", 2, "did you mean \"bounce\""},
        {"movers:\n  - {maxSpeed: 1}", 2, "did you mean \"max_speed\""},
        {"movers:\n  - {isStatic: true}", 2, "did you mean \"fixed\""},
        {"movers:\n  - {raduis: 1}", 2, "did you mean \"radius\""},
        {"bodies: []", 1, "did you mean \"movers\""},
        {"movers:\n  - {texture: a}", 2, "expected one of name, kind, label, color, data, at,"},
        {"walls:\n  - {mass: 1}", 2, "expected one of name, color, kind, box, circle,"},
        {"movers:\n  - {at: [1, 1], color: #ff0000}\n  - {}\n\nrate: 60", 2,
         "\"#rrggbb\" in quotes"},
        {"# color: #fff\r\nmovers:\r\n  - {color: #f00, mass: 2}\r\n", 3, "in quotes"},
        {"player: {color: #f00\n\n}", 1, "in quotes"},
        {"player: {color: red, # its color\n  at: [1, 2}", 2, "did not find expected"},
        {"rate: 5", 1, "10 to 1000"},
        {"edges: wrap", 1, "bounce, open"},
        {"movers:\n  - {name: a}\n  - {name: a}", 3, "named \"a\" already"},
        {"movers:\n  - {name: '12'}", 2, "name:"},
        {"kinds: {ball: {}}\nmovers:\n  - {kind: bal}", 3, "did you mean \"ball\""},
        {"kinds:\n  unused: {mas: 1}", 2, "did you mean \"mass\""},
        {"movers:\n  - {at: [500, 1]}", 2, "outside the world"},
        {"size: [4, 4]\nmovers:\n  - {count: 100}", 3, "100"},
        {"walls:\n  - {name: a}", 2, "needs one of box, circle and points"},
        {"zones:\n  - {box: [0, 0, 1, 1], circle: [1, 1, 1]}", 2, "both box and circle"},
        {"movers: [{name: a}]\nlinks:\n  - {type: rod, a: a, b: c}", 3, "no mover named \"c\""},
        {"movers: [{name: a}]\nlinks:\n  - {type: spring, a: a, b: [1, 1]}", 3, "stiffness"},
        {"\n\nplayer: {count: 2}", 3, "takes no count"},
        {"\nrules: absent.lua", 2, "absent.lua"},
        {"{\n \"size\": [10, 10],\n \"drag\": \"thick\"\n}", 3, "drag: expected"},
        {"- 1", 1, "expected keys and values"},
        {"# a list\n- 1", 2, "expected keys and values"},
        {"walls:\nmovers:\n  - {}\n  -", 4, "expected keys and values, got null"},
        {"movers: [{spin: true}]\nzones:\n  - true", 3, "got true"},
        {"walls:\nkinds:\n  a:", 3, "got null"},
        {"movers: [{spin: true}]\nplayer: true", 2, "got true"},
        {"links:\nwalls:\n  - points:\n    - [1, 1]\n    -", 5, "a point: expected"},
        {"actions:\n  - jump\n  - true", 3, "actions: expected"},
    };
    assert_all_refused(refusals, COUNT_OF(refusals));
}

TEST(what_is_ambiguous_is_refused_and_never_misread) {
    static const Refusal refusals[] = {
        {"\nfloor: 0,25", 2, "0,25"},
        {"movers:\n  - {mass: 1,000}", 2, "without a comma"},
        {"movers:\n  - {mass: 10 kg}", 2, "10 kg"},
        {"drag: 1\nfloor: 1\ndrag: 2", 3, "drag"},
        {"{\"drag\": 1,\n \"drag\": 2}", 2, "drag"},
        {"{\n  // thick air\n  \"drag\": 1\n}", 2, "//"},
        {"drag: .nan", 1, "drag"},
        {"drag: 1e999", 1, "1e999"},
        {"drag: 1\n---\ndrag: 2", 2, "document"},
        {"drag: !!str 1", 1, "tags"},
        {"drag: 1\nmovers: !!set []", 2, "tags"},
        {"movers:\n  - !ball {mass: 2}", 2, "tags"},
        {"kinds: {a: &x {}, b: *x}", 1, "alias"},
    };
    assert_all_refused(refusals, COUNT_OF(refusals));
}

TEST(files_as_people_save_them_load_like_clean_ones) {
    static const char *const variants[] = {
        "size: [1000, 10]\r\nmovers:\r\n  - {name: 石, mass: 0.5}\r\n",
        "\xef\xbb\xbfsize: [1e3, 010]\nmovers: [{name: 石, mass: .5}]",
        ("{\n\t\"size\": [1000, 10],\n\t\"movers\": [\n\t\t{\"name\": \"\\u77f3\", \"mass\": "
         "5e-1},\n\t],\n}"),
        "size: [1000, 10]\n\t\n\t# a comment\nmovers:\n \t\r\n  - {name: 石, mass: 0.5}\n\t",
        "---\n# a comment\nsize:\n- +1000\n- 10.\nmovers:\n- name: '石'\n  mass: 0.5\n...\n",
    };
    char clean[32];
    open_paused("{size: [1000, 10], movers: [{name: 石, mass: 0.5}]}");
    snprintf(clean, sizeof clean, "%s", current_hash());
    for (size_t i = 0; i < COUNT_OF(variants); i++) {
        open_paused("%s", variants[i]);
        assert_string_equal(current_hash(), clean);
        assert_int_equal(see("石").id, 1);
    }
}

TEST(utf16_loads_in_both_byte_orders) {
    const char *text = "drag: 2\r\n";
    for (int big = 0; big < 2; big++) {
        char bytes[32] = {big ? '\xfe' : '\xff', big ? '\xff' : '\xfe'};
        for (size_t i = 0; text[i]; i++)
            bytes[2 + 2 * i + (size_t)big] = text[i];
        Scene *scene = scene_parse("wide.yaml", bytes, 2 + 2 * strlen(text), &(Error){0});
        assert_true(scene && scene->def.world.medium.drag == 2);
        scene_release(scene);
    }
}

TEST(nesting_is_bounded) {
    char text[200] = "movers: ";
    memset(text + strlen(text), '[', 100);
    assert_all_refused(&(Refusal){text, 1, "32"}, 1);
}

TEST(an_empty_scene_has_the_defaults) {
    open_paused("# nothing\n");
    call("{op: spawn}");
    assert_vec(see("1").at, 0, 50, 30);
    assert_true(see("1").mass == 1 && see("1").radius == 0.5);
}

TEST(a_key_that_was_unset_stays_so_in_a_stored_instance) {
    const char *text = "{floor: 0.3, floor_static: 0.5}";
    Error error;
    Scene *scene = scene_parse("floor.yaml", text, strlen(text), &error);
    SceneInstance *instance = instance_build(scene, scene->def.seed, (LastIds){0}, &error);
    json_t *keys = yaml_value("{floor_static: null}");
    assert_true(instance_set_medium(instance, keys, &error));
    Buffer bytes = {0};
    instance_write(instance, &bytes);
    Reader in = reader_of(bytes.items, bytes.count);
    SceneInstance *restored = instance_read(scene, &in, UINT32_MAX, &(uint32_t){0});
    assert_int_equal(world_hash(restored->world), world_hash(instance->world));
    instance_destroy(restored);
    list_free(&bytes);
    json_decref(keys);
    instance_destroy(instance);
    scene_release(scene);
}

TEST(a_group_is_scattered_clear_of_everything_and_by_the_seed) {
    const char *rest =
        "size: [30, 30], walls: [{points: [[15, 0], [15, 30]]}], movers: [{radius: 3},"
        "{count: 150, area: [2, 2, 28, 28], speed: 5, radius: [0.3, 0.8]}]";
    open_paused("{seed: 7, %s}", rest);
    uint32_t count;
    const Seen *all = see_all(&count);
    assert_int_equal(count, 151);
    for (uint32_t i = 1; i < count; i++) {
        assert_true(all[i].speed <= 5 && fabs(all[i].at.x - 15) >= all[i].radius);
        assert_true(box_contains((Box){{2, 2}, {28, 28}}, all[i].at));
        for (uint32_t j = 0; j < i; j++)
            assert_true(vec_distance(all[i].at, all[j].at) >= all[i].radius + all[j].radius);
    }
    Vec last = all[150].at;
    open_paused("{seed: 7, %s}", rest);
    assert_same_vec(see("151").at, last, 0);
    open_paused("{seed: 8, %s}", rest);
    assert_true(vec_distance(see("151").at, last) > 0);
}

TEST(every_built_in_scene_runs_and_gives_a_player_a_mover) {
    Buffer names = {0};
    scene_list_built_in(&names);
    char *rest = NULL;
    for (char *name = strtok_r(buffer_text(&names), ", ", &rest); name;
         name = strtok_r(NULL, ", ", &rest)) {
        open_paused("%s", name);
        assert_true(json_number_at(call_as(rig_connect(rig), "{op: join}"), "mover") > 0);
        run_for(1);
        assert_null(strstr(buffer_text(&rig->log), "warn"));
    }
    list_free(&names);
}

TEST(the_boulder_takes_two_players) {
    open_paused("boulder");
    for (int players = 1; players <= 2; players++) {
        Peer *peer = rig_connect(rig);
        call_as(peer, "{op: join}");
        call_as(peer, "{op: push, mover: boulder, force: [1e6, 0]}");
        run_for(1);
        assert_int_equal(see("boulder").speed > 0.5, players == 2);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(a_fault_names_its_line_its_key_and_what_was_expected),
        CASE(what_is_ambiguous_is_refused_and_never_misread),
        CASE(files_as_people_save_them_load_like_clean_ones),
        CASE(utf16_loads_in_both_byte_orders),
        CASE(nesting_is_bounded),
        CASE(an_empty_scene_has_the_defaults),
        CASE(a_key_that_was_unset_stays_so_in_a_stored_instance),
        CASE(a_group_is_scattered_clear_of_everything_and_by_the_seed),
        CASE(every_built_in_scene_runs_and_gives_a_player_a_mover),
        CASE(the_boulder_takes_two_players),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
