/* gate_sqlite [SQL]: fills a table, runs SQL on it if given, and answers queries. */
#include <sqlite3.h>

static const char *const schema =
    "create table orders(id integer primary key, customer, day, note);"
    "create index by_customer on orders(customer); create index by_day on orders(day);"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 100000)"
    "insert into orders select i, i * 7919 % 20011, i % 3650, hex(i * i) from n;";

static const char *const queries =
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 20000)"
    "select sum((select sum(length(note)) from orders where customer = i)) from n;"
    "with recursive n(i) as (select 1 union all select i + 1 from n where i < 12)"
    "select sum((select count(*) from orders where day = i + 0)) from n;";

int main(int count, char **arguments) {
    sqlite3 *database;
    return sqlite3_open(":memory:", &database) || sqlite3_exec(database, schema, 0, 0, 0) ||
           sqlite3_exec(database, count > 1 ? arguments[1] : "", 0, 0, 0) ||
           sqlite3_exec(database, queries, 0, 0, 0);
}
