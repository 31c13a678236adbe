/* gate_planted_sqlite STEPS: a tenth of a second of SQLite, and a checksum of so many steps. */
#include <sqlite3.h>
#include <stdlib.h>

static const char *const work =
    "create table orders(id integer primary key, customer, day, note);"
    "create index by_customer on orders(customer); create index by_day on orders(day);"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 30000)"
    "insert into orders select i, i * 7919 % 6007, i % 3650, hex(i * i) from n;"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 6000)"
    "select sum((select sum(length(note)) from orders where customer = i)) from n;";

static volatile unsigned long sink;

__attribute__((noinline)) void suspect(long steps) {
    unsigned long value = sink;
    for (long i = 0; i < steps; i++)
        value = (value ^ value >> 13) * 7001 + 1;
    sink = value;
}

int main(int count, char **arguments) {
    sqlite3 *database;
    suspect(atol(arguments[count - 1]));
    return sqlite3_open(":memory:", &database) || sqlite3_exec(database, work, 0, 0, 0);
}
