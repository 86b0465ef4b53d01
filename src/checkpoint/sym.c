/* Saving and loading symmetric tensors. docs/checkpoints.md defines the tables. */
#include <inttypes.h>
#include <stdio.h>

#include "base/memory.h"
#include "checkpoint/rows.h"
#include "symmetric/call.h"
#include "tensor/layout.h"

#define KIND "symmetric"

enum {
    WIDEST = 1 + 2 * UNI20_MAX_LEGS
};

typedef struct leg_name {
    char text[sizeof "leg-2147483648"];
} leg_name;

static leg_name name_of_leg(int axis)
{
    leg_name name;
    (void)snprintf(name.text, sizeof name.text, "leg%d", axis);
    return name;
}

/* The stride of an axis of extent 1 means nothing, and is stored as 0. */
static void describe_block(int64_t *row, const uni20__sym_place *block, int rank)
{
    row[0] = block->offset;
    for (int axis = 0; axis < rank; ++axis) {
        row[1 + axis] = block->sectors[axis];
        row[1 + rank + axis] = block->extents[axis] > 1 ? block->strides[axis] : 0;
    }
}

static void write_list(uni20__session *session, hid_t group, const char *name, int rank, int count,
                       const int *values)
{
    uni20__rows list;
    (void)uni20__rows_create(&list, session, group, name, rank, count, 1);
    for (int i = 0; i < count; ++i)
        uni20__rows_put(&list, &(int64_t){values[i]});
    (void)uni20__rows_finish(&list);
}

static void write_form(uni20__session *session, hid_t group, const uni20__form *form)
{
    const int factors = form->symmetry.factors;
    int fermionic[UNI20_MAX_SYMMETRY_FACTORS], directions[UNI20_MAX_LEGS];
    for (int i = 0; i < factors; ++i)
        fermionic[i] = form->symmetry.fermionic[i];
    for (int axis = 0; axis < form->rank; ++axis)
        directions[axis] = uni20__form_is_incoming(form, axis) ? -1 : 1;
    write_list(session, group, "moduli", 1, factors, form->symmetry.moduli);
    write_list(session, group, "fermionic", 1, factors, fermionic);
    write_list(session, group, "charge", 1, factors, form->charge.values);
    write_list(session, group, "directions", 1, form->rank, directions);
    write_list(session, group, "rows", 0, 1, &form->rows);
    for (int axis = 0; axis < form->rank; ++axis) {
        const uni20__space *space = form->spaces[axis];
        uni20__rows leg;
        (void)uni20__rows_create(&leg, session, group, name_of_leg(axis).text, 2, space->count,
                                 1 + factors);
        for (int s = 0; s < space->count; ++s) {
            int64_t row[1 + UNI20_MAX_SYMMETRY_FACTORS] = {space->sectors[s].extent};
            for (int i = 0; i < factors; ++i)
                row[1 + i] = space->sectors[s].charge.values[i];
            uni20__rows_put(&leg, row);
        }
        (void)uni20__rows_finish(&leg);
    }
}

static uni20_status save(uni20__session *session, uni20_stream *stream,
                         const uni20__structure *structure, const uni20_tensor *data)
{
    const uni20_status status = uni20__save_check(session, stream, data);
    if (status)
        return status;
    session->has_written = true;
    const hid_t links = uni20__link_options(session);
    const hid_t group = uni20__hold(session, H5Gcreate2(session->checkpoint->file, session->name,
                                                        links, H5P_DEFAULT, H5P_DEFAULT));
    uni20__text_write(session, group, UNI20__KIND_ATTRIBUTE, KIND);
    write_form(session, group, &structure->form);
    const int rank = structure->form.rank;
    uni20__rows blocks;
    (void)uni20__rows_create(&blocks, session, group, "blocks", 2, structure->block_count,
                             1 + 2 * rank);
    for (uni20__sym_walk walk = {0}; uni20__walk_next(&walk, structure);) {
        int64_t row[WIDEST];
        describe_block(row, &walk.block, rank);
        uni20__rows_put(&blocks, row);
    }
    uni20__array array;
    if (uni20__rows_finish(&blocks) ||
        uni20__array_create(&array, session, group, "data", data->dtype, 1, data->extents))
        return session->status;
    return uni20__array_transfer(&array, session, stream, data);
}

uni20_status uni20_checkpoint_save_sym(uni20_stream *stream, uni20_checkpoint *checkpoint,
                                       const char *name, uni20_sym_tensor tensor)
{
    uni20__session session;
    const uni20__sym_record *record = NULL;
    uni20_status status =
        uni20__session_begin(&session, __func__, checkpoint, UNI20__WRITING, name);
    if (!status && !(status = uni20__sym_record_of(&record, &tensor, "tensor")))
        status = save(&session, stream, record->structure, &tensor.data);
    status = uni20__session_end(&session, status);
    uni20__object_release(record);
    return status;
}

static int int_of(uni20__session *session, int64_t value, int64_t least, int64_t most)
{
    if (value >= least && value <= most)
        return (int)value;
    uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                        "holds %" PRId64 ", but its values must be from %" PRId64 " to %" PRId64,
                        value, least, most);
    return 0;
}

/* Reads `count` values, or with UNI20__ANY_COUNT up to `room`, and gives how many there are. */
static int read_list(int *values, uni20__session *session, hid_t group, const char *name, int rank,
                     int count, int room, int least, int most)
{
    uni20__rows list;
    (void)uni20__rows_open(&list, session, group, name, rank, count, room, 1);
    count = 0;
    for (const int64_t *row; (row = uni20__rows_get(&list));)
        values[count++] = int_of(session, *row, least, most);
    (void)uni20__rows_finish(&list);
    return count;
}

/* What the symmetric tensors' own checks refuse is the file's fault. */
static uni20_status blame_the_file(uni20__session *session, uni20_status status)
{
    if (!status)
        return UNI20_OK;
    uni20__saved_error error;
    uni20__error_save(&error);
    const bool memory = status == UNI20_ERROR_OUT_OF_MEMORY;
    return uni20__session_fail(session, memory ? status : UNI20_ERROR_BAD_FILE, "%s%s",
                               memory ? "cannot be loaded" : "is not valid",
                               strchrnul(error.message, ':'));
}

static void read_leg(uni20__form *form, uni20__session *session, hid_t group, bool incoming)
{
    const int factors = form->symmetry.factors;
    const leg_name name = name_of_leg(form->rank);
    uni20__rows leg;
    uni20_sector *sectors = NULL;
    if (!uni20__rows_open(&leg, session, group, name.text, 2, UNI20__ANY_COUNT, UNI20_MAX_CHARGE,
                          1 + factors) &&
        !(sectors = uni20__calloc((size_t)leg.rows + 1, sizeof *sectors)))
        session->status = UNI20_ERROR_OUT_OF_MEMORY;
    for (const int64_t *row; sectors && (row = uni20__rows_get(&leg));) {
        uni20_sector *sector = &sectors[leg.next - 1];
        if ((sector->extent = row[0]) < 1)
            uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "has a sector of extent %" PRId64,
                                row[0]);
        for (int i = 0; i < factors; ++i)
            sector->charge.values[i] =
                int_of(session, row[1 + i], -UNI20_MAX_CHARGE, UNI20_MAX_CHARGE);
    }
    const uni20__space *space = NULL;
    if (!session->status &&
        !blame_the_file(session, uni20__space_create(&space, &form->symmetry, leg.rows, sectors)))
        uni20__form_append(form, space, incoming);
    uni20__free(sectors);
    (void)uni20__rows_finish(&leg);
}

/* The caller releases the form's spaces, even after a failure. */
static uni20_status read_form(uni20__form *form, uni20__session *session, hid_t group)
{
    uni20_symmetry *symmetry = &form->symmetry;
    uni20_charge charge = {{0}};
    int fermionic[UNI20_MAX_SYMMETRY_FACTORS] = {0}, directions[UNI20_MAX_LEGS] = {0};
    const int factors = symmetry->factors =
        read_list(symmetry->moduli, session, group, "moduli", 1, UNI20__ANY_COUNT,
                  UNI20_MAX_SYMMETRY_FACTORS, 0, UNI20_MAX_CHARGE);
    read_list(fermionic, session, group, "fermionic", 1, factors, 0, 0, 1);
    read_list(charge.values, session, group, "charge", 1, factors, 0, -UNI20_MAX_CHARGE,
              UNI20_MAX_CHARGE);
    const int rank = read_list(directions, session, group, "directions", 1, UNI20__ANY_COUNT,
                               UNI20_MAX_LEGS, -1, 1);
    read_list(&form->rows, session, group, "rows", 0, 1, 0, 0, rank);
    for (int i = 0; i < factors; ++i)
        symmetry->fermionic[i] = fermionic[i];
    if (!session->status && !blame_the_file(session, uni20__symmetry_read(symmetry, symmetry)))
        blame_the_file(session, uni20__charge_read(&form->charge, symmetry, &charge, "its charge"));
    for (int axis = 0; axis < rank && !session->status; ++axis)
        if (directions[axis] == 0)
            uni20__session_fail(session, UNI20_ERROR_BAD_FILE, "gives leg %d no direction", axis);
        else
            read_leg(form, session, group, directions[axis] < 0);
    return session->status;
}

/* The rows may come in any order, but each must put its block where the structure does. */
static uni20_status blocks_check(uni20__session *session, hid_t group,
                                 const uni20__structure *structure)
{
    const int rank = structure->form.rank;
    uni20__rows blocks;
    (void)uni20__rows_open(&blocks, session, group, "blocks", 2, structure->block_count, 0,
                           1 + 2 * rank);
    for (const int64_t *row; (row = uni20__rows_get(&blocks));) {
        uni20__sym_place block;
        int64_t wanted[WIDEST];
        for (int axis = 0; axis < rank; ++axis)
            block.sectors[axis] =
                int_of(session, row[1 + axis], 0, structure->form.spaces[axis]->count - 1);
        const bool exists = !session->status && uni20__structure_locate(&block, structure);
        if (exists)
            describe_block(wanted, &block, rank);
        if (!exists || memcmp(row, wanted, (size_t)blocks.width * sizeof *row) != 0)
            uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                "disagrees with the legs in row %" PRId64 ": that block %s",
                                blocks.next - 1, exists ? "belongs elsewhere" : "is forbidden");
    }
    return uni20__rows_finish(&blocks);
}

static uni20_status kind_check(uni20__session *session, hid_t object)
{
    uni20_checkpoint_text kind = {""};
    const int mark = session->id_count;
    if (H5Iget_type(object) != H5I_GROUP ||
        uni20__h5(session, H5Aexists(object, UNI20__KIND_ATTRIBUTE)) <= 0)
        return uni20__session_fail(session, UNI20_ERROR_DTYPE, "is not a symmetric tensor");
    if (uni20__text_read(&kind, session, object, UNI20__KIND_ATTRIBUTE) ||
        strcmp(kind.text, KIND) != 0)
        return uni20__session_fail(session, UNI20_ERROR_UNSUPPORTED,
                                   "is of the unknown kind \"%s\"",
                                   uni20__printable(kind.text).text);
    uni20__release_since(session, mark);
    return session->status;
}

/* Everything is checked before the device's memory is allocated. The call holds what is made. */
static uni20_status load(uni20__sym_call *call, uni20__sym_operand *made, uni20__session *session)
{
    hid_t group;
    uni20_status status = uni20__load_check(&group, session, call->stream);
    if (status || (status = kind_check(session, group)))
        return status;
    uni20__form form = {.rank = 0};
    status = read_form(&form, session, group);
    for (int axis = 0; axis < form.rank; ++axis)
        uni20__sym_hold(call, form.spaces[axis]);
    if (status)
        return status;

    uni20__array array;
    session->part = "data";
    const hid_t object = uni20__object_open(session, group, "data", UNI20_ERROR_BAD_FILE);
    if (uni20__array_open(&array, session, object, false, UNI20_ERROR_BAD_FILE))
        return session->status;
    session->part = NULL;
    uni20__session_leave(session);
    if (blame_the_file(session, uni20__sym_structure(call, &made->structure, &form)))
        return session->status;
    if (array.rank != 1 || array.size != made->structure->size)
        return uni20__session_fail(session, UNI20_ERROR_BAD_FILE,
                                   "has data of the extents %s, but its legs need %" PRId64
                                   " elements",
                                   UNI20__TUPLE(array.rank, array.extents), made->structure->size);
    uni20__session_enter(session);
    if (blocks_check(session, group, made->structure))
        return session->status;
    uni20__session_leave(session);
    call->dtype = array.dtype;
    if ((status = uni20__sym_temporary(call, &made->buffer, array.dtype, array.size)))
        return status;
    const uni20_tensor data = uni20__sym_data(call, made);
    uni20__session_enter(session);
    return uni20__array_transfer(&array, session, call->stream, &data);
}

uni20_status uni20_checkpoint_load_sym(uni20_stream *stream, uni20_sym_tensor *tensor,
                                       uni20_checkpoint *checkpoint, const char *name)
{
    uni20__sym_call call;
    uni20__session session;
    uni20__sym_operand made = {0};
    uni20__sym_record *record = NULL;
    uni20_status status = uni20__sym_begin(&call, __func__, stream);
    if (status || (status = uni20__sym_check_result(&call, tensor, false, "tensor")))
        return uni20__sym_end(&call, status);
    status = uni20__session_begin(&session, __func__, checkpoint, UNI20__READING, name);
    status = uni20__session_end(&session, status ? status : load(&call, &made, &session));
    if (!status && !(status = uni20__sym_prepare(&call, &record, &made)))
        uni20__sym_commit(&call, tensor, record);
    return uni20__sym_end(&call, status);
}
