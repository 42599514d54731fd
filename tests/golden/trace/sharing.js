// hopc gives each of these operands two parents. Each must be recorded once.
++find().count;
find().count++;
