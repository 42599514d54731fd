// hopc holds each `? :` twice, and it runs once.
++table[wide ? 0 : 1];
table[wide ? 0 : 1]++;
const pick = (size = wide ? 2 : 3) => size;
