"""A test set with a ledger. A query travels one way, and `Holdout._ask` leads it through:

1. `_query` reads the arguments into a record, lining them up with `_test_set`.
2. `_fingerprints` turns that into a ledger's row with no answer.
3. The ledger is read. A name that it knows replays its answer, and the query ends here.
4. `_answers` refuses what is not allowed, such as a query after closing or past the budget.
5. `_scoring` grades the predictions, once.
6. `_answers` works out the answer and its price, from `_p_values` and the ledger's last row.
7. The ledger appends the row. If another writer came first, the query goes back to step 3.
"""

from ._clusters import CHOOSE_A_READING, REPEATED_ID, Reading, checked_reading, cluster_codes
from ._columns import UNKNOWN, Codes, is_missing, read_column
from ._holdout import Holdout
from ._metric import Metric
from ._p_values import Tally, interval
from ._pages import Page, printable
from ._report import LedgerReport, read_ledger
from ._results import Certificate, Entry, scale_text
