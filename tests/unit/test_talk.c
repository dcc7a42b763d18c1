// Chat, names, being away, and last words.
#include "tests/unit/support.h"

static Peer *seat(const char *fields) {
    Peer *peer = rig_connect(rig);
    peer_join(peer, fields);
    rig_pass(rig, 100 * MILLISECOND);
    return peer;
}

// "chat ada hello; away bob", and forgets them.
static const char *heard_by(Peer *peer) {
    static const char *const keys[] = {"name", "was", "text", "data"};
    return describe_events(peer, keys, COUNT_OF(keys));
}

static void request(Peer *peer, const char *command) {
    json_t *value = yaml_value(command);
    assert_true(session_request(&peer->session, value, rig->now));
    json_decref(value);
    rig_pass(rig, 10 * MILLISECOND);
}

static json_t *last_reply(const Peer *peer) {
    return json_array_get(peer->replies, json_array_size(peer->replies) - 1);
}

static const char *label_of(int mover) {
    return json_text_at(
        json_array_get(json_object_get(call("{op: get, mover: %d}", mover), "movers"), 0), "label");
}

TEST(chat_reaches_everyone_unless_the_rules_return_false) {
    open_live(
        "seed: 1" WITH_RULES "function on_chat(e)\n"
        "  if e.text == 'oops' then error('oops') end\n"
        "  if e.text == '/who' then room.tell{player = e.player, data = e.name}; return false end\n"
        "end");
    Peer *ada = seat("{name: ada, events: [chat, message]}"),
         *bob = seat("{role: spectator, name: bob, events: [chat, message]}");
    request(ada, "{op: chat, text: hello}");
    request(ada, "{op: chat, text: /who}");
    assert_true(json_is_true(json_object_get(last_reply(ada), "withheld")));
    request(bob, "{op: chat, text: oops}");
    assert_string_equal(heard_by(ada), "chat ada hello; message ada; chat bob oops");
    assert_string_equal(heard_by(bob), "chat ada hello; chat bob oops");
    assert_refused(ask(rig->admin, "{op: chat, text: hi}"), "forbidden", "join the room first");
    request(ada, "{op: chat, text: ''}");
    assert_refused(last_reply(ada), "bad_request", "cannot be empty");
}

TEST(chat_is_rationed_and_say_is_not_held_to_that) {
    open_live("{}");
    Peer *ada = rig_connect(rig);
    call_as(ada, "{op: join}");
    int chats = 0;
    for (int i = 0; i < 600; i++) {
        chats += !json_object_get(ask(ada, "{op: chat, text: a}"), "error");
        call_as(ada, "{op: say, data: a}");
        rig_pass(rig, SECOND / 60);
    }
    assert_between(chats, 30, 40);
}

TEST(a_new_name_keeps_the_seat_and_the_score) {
    open_live("hockey");
    Peer *ada = seat("{name: ada, events: [join, leave, rename]}");
    seat("{name: bob}");
    call("{op: state, key: score, value: [3, 2]}");
    heard_by(ada);
    request(ada, "{op: rename, name: Ada L}");
    request(ada, "{op: rename, name: Ada L}");
    assert_string_equal(heard_by(ada), "rename Ada L ada");
    assert_string_equal(label_of(2), "Ada L");
    json_t *shared = json_object_get(call("{op: get}"), "state");
    assert_vec(json_to_vec(json_object_get(shared, "score")), 0, 3, 2);
    assert_string_equal(json_text_at(shared, "match"), "Ada L against bob");

    request(ada, "{op: rename, name: 一二三四五六七八九十一二三四五六七八九十一二}");
    assert_refused(last_reply(ada), "too_large", "66 bytes");
    call("{op: set, mover: 2, label: captain}");
    request(ada, "{op: rename, name: ada}");
    assert_string_equal(label_of(2), "captain");
}

TEST(a_seat_that_is_taken_afresh_has_the_new_name) {
    open_live("{grace: 1, player: {}}");
    Peer *ada = seat("{name: ada}");
    request(ada, "{op: rename, name: Ada L}");
    ada->is_frozen = true;
    rig_pass(rig, 2 * SECOND);
    ada->is_frozen = false;
    rig_pass(rig, SECOND);
    assert_string_equal(label_of(2), "Ada L");
}

TEST(a_player_is_away_after_silence_or_a_closed_socket_and_comes_back) {
    open_live("seed: 1" WITH_RULES
              "function on_away(e) room.tell{data = 'where is ' .. e.name} end\n"
              "function on_back(e) room.tell{data = 'there'} end");
    Peer *ada = seat("{events: [away, back, message]}"), *bob = seat("{name: bob}");
    seat("{role: spectator}")->is_frozen = bob->is_frozen = true;
    rig_pass(rig, 2500 * MILLISECOND);
    assert_string_equal(heard_by(ada), "");
    rig_pass(rig, 3 * SECOND);
    assert_string_equal(heard_by(ada), "away bob; message where is bob");
    bob->is_frozen = false;
    assert_string_equal(heard_by(ada), "back bob; message there");

    service_disconnect(rig->service, bob->connection);
    assert_string_equal(heard_by(ada), "away bob; message where is bob");
    session_reconnected(&bob->session);
    assert_string_equal(heard_by(ada), "back bob; message there");
}

TEST(what_is_told_just_before_the_end_arrives) {
    const char *const scenes[] = {"{}", "{size: [500, 500], movers: [{count: 50000, speed: 5}]}"};
    const char *const endings[] = {"{op: evict, player: 1}", "{op: close, room: test}"};
    for (int i = 0; i < 8; i++) {
        open_paused("%s", scenes[i % 2]);
        Peer *ada = rig_connect(rig);
        if (i < 4)
            peer_join(ada, "{events: [message]}");
        else
            call_as(ada, "{op: join, events: [message]}");
        rig_pass(rig, 3 * MILLISECOND);
        call("{op: tell, player: 1, data: goodbye}");
        call("%s", endings[i / 2 % 2]);
        rig_pass(rig, SECOND);
        size_t count = json_array_size(ada->snapshots);
        if (i >= 4) {
            assert_string_equal(json_text_at(json_array_get(ada->snapshots, count - 1), "type"),
                                "closed");
            json_array_extend(ada->events,
                              json_object_get(json_array_get(ada->snapshots, count - 2), "events"));
        }
        assert_string_equal(heard_by(ada), "message goodbye");
    }
}

TEST(one_who_is_turned_away_is_told_why) {
    open_paused("seed: 1" WITH_RULES "function on_join(e) room.tell{player = e.player, data = "
                "'Members only'}; room.evict{player = e.player} end");
    assert_refused(ask(rig_connect(rig), "{op: join}"), "forbidden",
                   "turned you away: Members only");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        CASE(chat_reaches_everyone_unless_the_rules_return_false),
        CASE(chat_is_rationed_and_say_is_not_held_to_that),
        CASE(a_new_name_keeps_the_seat_and_the_score),
        CASE(a_seat_that_is_taken_afresh_has_the_new_name),
        CASE(a_player_is_away_after_silence_or_a_closed_socket_and_comes_back),
        CASE(what_is_told_just_before_the_end_arrives),
        CASE(one_who_is_turned_away_is_told_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
