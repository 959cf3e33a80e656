<?php

$labels = [
    'high' => 'Esta mensagem provavelmente é phishing.',
    'medium' => 'Esta mensagem pode ser phishing.',
    'unscored' => 'Não foi possível verificar se esta mensagem é phishing.',
    'help' => 'Saiba mais em $host',
];
