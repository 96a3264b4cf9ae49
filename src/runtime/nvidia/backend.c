/* NVIDIA's GPUs as devices. */
#include "runtime/nvidia/arrays.h"
#include "runtime/nvidia/cards.h"
#include "runtime/nvidia/code.h"
#include "runtime/nvidia/conditionals.h"
#include "runtime/nvidia/managed.h"
#include "runtime/nvidia/mappings.h"
#include "runtime/nvidia/queues.h"
#include "runtime/nvidia/recording.h"
#include "runtime/nvidia/storage.h"

static void reset(void)
{
    card_reset();
    managed_restore();
}

const struct backend nvidia_backend = {
    .open = cards_open,
    .end_context = card_end_context,
    .reset = reset,
    .allocate = storage_allocate,
    .release = storage_release,
    .available = storage_available,
    .sharing = &card_sharing,
    .load = code_load,
    .unload = code_unload,
    .create_queue = queue_create,
    .destroy_queue = queue_destroy,
    .launch = code_launch,
    .transfer = storage_transfer,
    .call = queue_call,
    .use_word = queue_use_word,
    .wait = queue_wait,
    .create_marker = queue_create_marker,
    .destroy_marker = queue_destroy_marker,
    .place_marker = queue_place_marker,
    .follow_marker = queue_follow_marker,
    .wait_for_marker = queue_wait_for_marker,
    .seconds_between = queue_seconds_between,

    .attribute = card_attribute,
    .native_stream = queue_native_stream,
    .create_urgent_queue = queue_create_urgent,
    .prioritise = queue_prioritise,
    .is_calling = queue_is_calling,
    .begin_context = card_begin_context,
    .apply = card_apply,
    .link_attribute = card_link_attribute,
    .link = card_link,
    .pin = storage_pin,
    .unpin = storage_unpin,
    .prefetch = storage_prefetch,
    .advise = storage_advise,
    .create_array = card_create_array,
    .destroy_array = card_destroy_array,
    .create_view = card_create_view,
    .destroy_view = card_destroy_view,
    .measure = code_measure,
    .occupancy = code_occupancy,
    .begin_recording = graphs_begin,
    .end_recording = graphs_end,
    .replay = graphs_replay,
    .discard = graphs_discard,
    .record_conditional = conditionals_record,
    .records_branches = true,
};
