#include "block_files.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef struct name {
    char text[32];
} name;

static name numbered(const char *stem, int64_t number)
{
    name made;
    (void)snprintf(made.text, sizeof made.text, "%s%ld", stem, (long)number);
    return made;
}

/* The environments follow from the state, and are several times its size, so they are left out. */
void save_run(const dmrg *d, const progress *p, const settings *s)
{
    uni20_checkpoint *file;
    check(uni20_checkpoint_create(&file, s->checkpoint));
    check(uni20_checkpoint_set_text(file, "model", s->model));
    check(uni20_checkpoint_set_real(file, "u", s->u));
    check(uni20_checkpoint_set_integer(file, "sites", s->sites));
    check(uni20_checkpoint_set_integer(file, "bond_limit", s->bond));
    check(uni20_checkpoint_set_integer(file, "mirrored", d->mirrored));
    check(uni20_checkpoint_set_integer(file, "sweeps", p->sweeps));
    check(uni20_checkpoint_set_integer(file, "steps", p->steps));
    check(uni20_checkpoint_set_integer(file, "bond", p->bond));
    check(uni20_checkpoint_set_integer(file, "steady", p->steady));
    check(uni20_checkpoint_set_real(file, "discarded", p->discarded));
    for (int k = 0; k < REMEMBERED; ++k)
        check(uni20_checkpoint_set_real(file, numbered("energy", k).text, p->energies[k]));
    check(uni20_checkpoint_save_sym(d->stream, file, "theta", d->theta));
    for (int64_t j = 2; j < d->length; ++j)
        check(uni20_checkpoint_save_sym(d->stream, file, numbered("site", j).text, d->sites[j]));
    check(uni20_checkpoint_commit(file));
    check(uni20_checkpoint_close(file));
}

static int64_t integer(uni20_checkpoint *file, const char *attribute, int64_t least, int64_t most)
{
    int64_t value;
    check(uni20_checkpoint_get_integer(&value, file, attribute));
    if (value < least || value > most)
        die_with("the checkpoint's %s is %ld, which is out of range", attribute, (long)value);
    return value;
}

static double real(uni20_checkpoint *file, const char *attribute)
{
    double value;
    check(uni20_checkpoint_get_real(&value, file, attribute));
    return value;
}

static void check_same_problem(uni20_checkpoint *file, const settings *s)
{
    uni20_checkpoint_text saved;
    check(uni20_checkpoint_get_text(&saved, file, "model"));
    const int64_t sites = integer(file, "sites", 2, INT32_MAX);
    const double u = real(file, "u");
    if (strcmp(saved.text, s->model) != 0)
        die_with("%s is the checkpoint of another --model", s->checkpoint);
    if (sites != s->sites)
        die_with("%s is the checkpoint of --sites %ld", s->checkpoint, (long)sites);
    if (strcmp(s->model, "hubbard") == 0 && u != s->u)
        die_with("%s is the checkpoint of --u %.17g", s->checkpoint, u);
}

bool resume_run(dmrg *d, progress *p, uni20_stream *stream, const model *chain, const settings *s)
{
    uni20_checkpoint *file;
    const uni20_status status = uni20_checkpoint_open(&file, s->checkpoint);
    if (status == UNI20_ERROR_NOT_FOUND)
        return false;
    check(status);
    check_same_problem(file, s);
    const bool same_limit = integer(file, "bond_limit", 1, INT32_MAX) == s->bond;
    *p = (progress){.sweeps = integer(file, "sweeps", 1, INT32_MAX),
                    .steps = integer(file, "steps", 2, MOST_STEPS),
                    .bond = integer(file, "bond", 1, INT32_MAX),
                    .steady = same_limit ? integer(file, "steady", 0, INT32_MAX) : 0,
                    .discarded = real(file, "discarded")};
    for (int k = 0; k < REMEMBERED; ++k)
        p->energies[k] = real(file, numbered("energy", k).text);
    *d = dmrg_create(stream, chain, s->sites, integer(file, "mirrored", 0, 1));
    check(uni20_checkpoint_load_sym(stream, &d->theta, file, "theta"));
    for (int64_t j = 2; j < d->length; ++j)
        check(uni20_checkpoint_load_sym(stream, &d->sites[j], file, numbered("site", j).text));
    check(uni20_checkpoint_close(file));
    dmrg_prepare(d);
    return true;
}

static FILE *open_file(const char *path, const char *mode)
{
    FILE *file = fopen(path, mode);
    if (!file)
        die_with("cannot write %s: %s", path, strerror(errno));
    return file;
}

static void close_file(FILE *file, const char *path)
{
    if (ferror(file) || fclose(file) != 0)
        die_with("cannot write %s: %s", path, strerror(errno));
}

void check_csv(const settings *s)
{
    struct stat table, saved;
    close_file(open_file(s->csv, "a"), s->csv);
    if (s->checkpoint && stat(s->csv, &table) == 0 && stat(s->checkpoint, &saved) == 0 &&
        table.st_dev == saved.st_dev && table.st_ino == saved.st_ino)
        die("--csv and --checkpoint name the same file");
}

void write_csv(const char *path, dmrg *d)
{
    const int count = d->model->observable_count;
    double(*table)[MOST_OBSERVABLES + 1] = allocate(d->length, sizeof *table);
    dmrg_measure(d, table);
    FILE *file = open_file(path, "w");
    fputs("site", file);
    for (int k = 0; k < count; ++k)
        fprintf(file, ",%s", d->model->observables[k].name);
    fputs(",entropy\n", file);
    for (int64_t j = 0; j < d->length; ++j) {
        fprintf(file, "%ld", (long)j);
        for (int k = 0; k <= count; ++k)
            fprintf(file, ",%.12g", table[j][k]);
        fputc('\n', file);
    }
    free(table);
    close_file(file, path);
}
