dnl Add this line to /etc/mail/sendmail.mc, rebuild sendmail.cf and restart.
dnl Give it no F= flag: with one, Sendmail refuses mail while the milter is down.
INPUT_MAIL_FILTER(`phishmark', `S=inet:7357@127.0.0.1, T=C:2s;S:10s;R:10s;E:30s')dnl
